"""A segmentation model's architecture and the input it accepts, as stored in its card."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from inference.models.card import ModelCard

Millimetres = Annotated[float, Field(ge=0.01, le=20)]
Widths = Annotated[list[Annotated[int, Field(ge=1, le=1024)]], Field(min_length=2, max_length=6)]


class Plan(BaseModel, frozen=True):
    modality: Literal["CT", "MR"]
    window_hu: tuple[float, float] | None
    """CT is clipped to this. MR has no units, so each scan is clipped to its own percentiles."""

    structures: list[str] = Field(min_length=1, max_length=255)
    """The names of labels 1, 2, and so on. Together they are the target that the locator finds."""

    one_piece: bool
    """Whether the target is connected, so that stray islands can be dropped."""

    coarse_mm: Millimetres
    fine_mm: tuple[Millimetres, Millimetres, Millimetres]
    locator_widths: Widths
    refiner_widths: Widths

    @classmethod
    def of(cls, card: ModelCard) -> "Plan":
        return card.architecture_for(cls, "segmentation")

    @property
    def margin_mm(self) -> float:
        """How far around the located target the refiner looks."""
        return 4 * self.coarse_mm
