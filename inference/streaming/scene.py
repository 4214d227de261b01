"""The state that everyone in a session shares. Plain data, importable without a renderer."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from inference.choices import Coordinate, Point


class Strict(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        json_schema_serialization_defaults_required=True,
    )


class Slice(Strict):
    """A cut across a patient's axis: 0 runs to the right, 1 to the front, 2 to the head."""

    axis: Literal[0, 1, 2]
    at: float = Field(ge=0, le=1)
    keep_low: bool = True


class Placement(Strict):
    """Where the hologram's middle is, in metres from each viewer's anchor in the room."""

    position: Point = (0, 0, 0)
    rotation: tuple[Coordinate, Coordinate, Coordinate, Coordinate] = (0, 0, 0, 1)
    scale: float = Field(1, ge=0.1, le=10)


class Scene(Strict):
    series: str | None = None
    preset: str = Field("", max_length=40)
    brightness: float = Field(1, ge=0.25, le=4)
    show_scan: bool = True
    hidden_labels: list[int] = Field([], max_length=8)
    slices: list[Slice] = Field([], max_length=6)
    placement: Placement = Placement()


class ShownMark(Strict):
    id: str
    point_ras_mm: Point
    author: str


class Structure(Strict):
    name: str
    colour: tuple[int, int, int]


class Caption(Strict):
    """What the panel says about a series."""

    series: str
    patient: str
    lines: list[str]


class Subject(Caption):
    """A series that is loaded."""

    centre_ras_mm: Point
    size_mm: Point
    oriented: bool
    structures: list[Structure]
    presets: dict[str, str]
    notes: list[str]
