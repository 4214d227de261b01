"""How a model did on held-out items."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inference.frames.images import Picture, write_image

Table = list[list[str]]
"""The first row is its heading."""

MOST_PICTURES = 48


@dataclass(frozen=True)
class CaseResult:
    name: str
    scores: dict[str, float]
    picture: Picture | None = None


@dataclass(frozen=True)
class Evaluation:
    summary: dict[str, Any]
    """For the card: JSON that names no item."""

    headline: dict[str, float]
    """The few figures by which two models are compared."""

    tables: list[Table]
    cases: list[CaseResult]
    pictures: dict[str, Picture] = field(default_factory=dict)
    details: list[dict[str, Any]] = field(default_factory=list)
    """For each case, where there is more to say than its scores."""

    def write(self, folder: Path) -> None:
        cases = self.details or [{"case": case.name, **case.scores} for case in self.cases]
        (folder / "metrics.json").write_text(json.dumps({**self.summary, "cases": cases}, indent=2))
        for name, picture in self.pictures.items():
            write_image(picture, folder / f"{name}.png")


def figure(value: float | None, digits: int = 3) -> str:
    return "–" if value is None else f"{value:.{digits}f}"
