"""What a session needs from whoever keeps the studies. Its methods may block."""

from dataclasses import dataclass
from typing import Protocol

from inference.choices import Point
from inference.streaming.scene import Caption, Scene, ShownMark
from inference.volumes.volume import LabelMap, Volume


@dataclass(frozen=True, eq=False)
class Loaded:
    caption: Caption
    scan: Volume
    labels: LabelMap | None
    structures: list[str]
    resected: LabelMap | None = None
    """What a plan removes from a liver."""


@dataclass(frozen=True)
class Record:
    """What is kept about a series, and may change while it is shown."""

    version: str
    """Changes whenever the series would load differently."""

    caption: Caption
    marks: list[ShownMark]


class Library(Protocol):
    def browse(self, page: int) -> tuple[list[Caption], bool]:
        """One page of series, and whether more follow."""

    def load(self, series: str) -> Loaded:
        """Raises `Refusal` for a series that this session may not show."""

    def record(self, series: str) -> Record | None:
        """None if the series is gone."""

    def add_mark(self, series: str, point: Point, user: str) -> None: ...

    def remove_mark(self, series: str, mark: str) -> None: ...

    def keep(self, scene: Scene) -> None:
        """So that the session can go on later from where it stood."""
