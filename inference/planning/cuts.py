"""What a surgeon asks for."""

import math
from typing import Self

from pydantic import BaseModel, Field, model_validator

from inference.choices import Point

MOST_PLANES, MOST_MARGINS, WIDEST_MARGIN_MM = 12, 50, 30


class CuttingPlane(BaseModel, frozen=True, extra="forbid"):
    """The normal points into what is removed.

    Planes with the same `piece` bound one piece together, as two bound a wedge.
    """

    point_ras_mm: Point
    normal: Point
    piece: int = Field(1, ge=1, le=MOST_PLANES)

    @model_validator(mode="after")
    def _has_a_direction(self) -> Self:
        if math.hypot(*self.normal) < 1e-6:
            raise ValueError("the normal is zero")
        return self


class Margin(BaseModel, frozen=True, extra="forbid"):
    """Removes a lesion, and all liver within `mm` of its surface."""

    lesion: int = Field(ge=1)
    mm: float = Field(ge=0, le=WIDEST_MARGIN_MM)


class Cuts(BaseModel, frozen=True, extra="forbid"):
    planes: list[CuttingPlane] = Field([], max_length=MOST_PLANES)
    margins: list[Margin] = Field([], max_length=MOST_MARGINS)

    def pieces(self) -> list[list[CuttingPlane]]:
        numbers = sorted({plane.piece for plane in self.planes})
        return [[plane for plane in self.planes if plane.piece == number] for number in numbers]
