"""Settings that every task shares, and presets of them. Importable without torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import Field

from inference.choices import Choices


class TrainingSettings(Choices, frozen=True):
    steps: int | None = Field(None, gt=0, description="Stop after this many steps")
    minutes: float | None = Field(None, gt=0, description="Stop after training this long")
    seed: int = Field(0, ge=0, lt=2**63, description="Decides the first weights and every batch")
    schedule: Literal["decay", "constant"] = Field(
        "decay", description="Whether the learning rate warms up and falls to zero, or is constant"
    )
    averaging: float = Field(
        0.04,
        ge=0,
        le=1,
        description="Average the weights over about this share of the steps so far",
    )
    validations: int = Field(10, ge=1, le=1000, description="How often to validate and checkpoint")
    scored: int | None = Field(
        None, ge=0, description="Most held-out items to score at the end; all by default"
    )
    credit: str = Field("not stated", description="Where the data comes from, for the card")
    licence: str = Field("not stated", description="The data's terms, for the card")


@dataclass(frozen=True)
class Preset:
    title: str
    ours: dict[str, Any] = field(default_factory=dict)
    papers: dict[str, Any] = field(default_factory=dict)
    """The values that the paper states. All others are ours."""

    def changed(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """A budget that is given replaces the preset's, in steps and in minutes."""
        values = self.ours | self.papers
        if changes.get("steps") or changes.get("minutes"):
            values = {key: values[key] for key in values.keys() - {"steps", "minutes", "epochs"}}
        return values | dict(changes)
