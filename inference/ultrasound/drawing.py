"""What placing a clip gives. Plain data, importable without the code that computes it."""

from typing import Literal

from pydantic import BaseModel, Field

MOST_LEAD = 3
Origin = Literal["ct", "ultrasound"]


class Fit(BaseModel):
    explained: float = Field(description="The share of the echoes' detail that the CT explains")
    lead: float = Field(description=f"Times as much as at any other place, up to {MOST_LEAD}")
    spread_mm: float = Field(description="How far it moves when parts count more or less")
    landmarks_mm: float | None = Field(None, description="Root mean square gap within the pairs")
    doubts: list[str] = Field(description="Why the fit is poor. Empty if it is good")

    @property
    def verdict(self) -> str:
        return (
            f"{'Poor fit, so nothing is drawn' if self.doubts else 'Good fit'}: the CT explains "
            f"{self.explained:.0%} of the detail, {self.lead:.2f} times as much as anywhere else "
            f"nearby, and the place is steady to {self.spread_mm:.1f} mm."
        )


class Outline(BaseModel):
    label: int = Field(description="1 liver, 2 lesion, 3 vessel")
    origin: Origin
    colour: tuple[int, int, int]
    points: list[tuple[float, float]] = Field(description="Columns and rows of the frame")


class PlacedFrame(BaseModel):
    number: int
    pixel_to_ras_mm: list[list[float]] = Field(description="Takes column, row, 0 and 1")
    outlines: list[Outline]
