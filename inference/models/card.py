"""What a model says about itself. Importable without torch."""

from typing import Any, Literal

from pydantic import BaseModel, JsonValue


class TrainingRun(BaseModel, frozen=True):
    command: str
    steps: int
    minutes: float
    device: str
    settings: dict[str, JsonValue]


class ModelCard(BaseModel, frozen=True):
    format: Literal[1] = 1
    name: str
    task: str
    architecture: dict[str, Any]
    """All that the task needs to rebuild the networks, and the input they accept."""

    data: str
    licence: str
    runs: list[TrainingRun]
    """Oldest first; each starts from the weights of the one before."""

    trained_on: list[str]
    """Fingerprints of the training items, which keep them out of any evaluation."""

    metrics: dict[str, Any] = {}
    """Measured on held-out items when training ended."""
