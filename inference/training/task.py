"""What the loop needs from a thing that can be learnt."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import torch
from torch import nn

from inference.frames.images import Picture
from inference.models.card import Validation
from inference.models.file import Model
from inference.progress import Progress
from inference.training.shelf import Shelf

Batch = TypeVar("Batch")


@dataclass(frozen=True)
class Setup:
    data: Path
    device: torch.device
    start: Model | None
    shelf: Shelf
    progress: Progress


class Task(nn.Module, Generic[Batch]):
    """Built from a `Setup` and its settings. All that changes as it learns is in its state dict
    or its optimisers, so that a run resumes exactly."""

    network: nn.Module
    """Every weight that goes into the model file."""

    optimisers: Sequence[torch.optim.Optimizer]
    architecture: dict[str, Any]
    trained_on: list[str]
    default_steps = 5000
    """The budget if the settings give none."""

    def batch(self, random: np.random.Generator) -> Batch:
        """Drawn from `random` alone, on another thread, while the step before it runs."""
        raise NotImplementedError

    def step(self, batch: Batch, fraction: float) -> dict[str, float]:
        """Update the weights and return the losses."""
        raise NotImplementedError

    def validate(self, network: Any) -> tuple[Validation, Picture] | None:
        """How a copy of `network` does, with a sample of its work. None without validation data."""
        raise NotImplementedError

    def finish(self, network: Any, progress: Progress) -> None:
        """Complete `architecture` with what can be chosen only once the weights are final."""
