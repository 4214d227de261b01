"""What a plan comes to, as stored and shown."""

from typing import Literal

from pydantic import BaseModel, computed_field

from inference.choices import Point
from inference.liver.report import millilitres
from inference.planning.cuts import Cuts
from inference.refusal import Refusal

PLANNED_STRUCTURES = ["remnant", "lesion", "vessel", "resected"]
"""The names of the four colours in a picture of a plan."""

GEOMETRY_ONLY = (
    "The remnant is what the cuts leave. Whether all of it keeps its inflow and outflow is not "
    "assessed, and veins too thin to be segmented are not counted."
)


class Portion(BaseModel, frozen=True):
    volume_ml: float
    lesion_free_ml: float
    percent: float | None
    """Its share of the lesion-free liver. None if the liver runs off the scan."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def text(self) -> str:
        return millilitres(self.volume_ml, at_least=self.percent is None)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def share_text(self) -> str:
        if self.percent is None:
            return "no share, as the liver runs off the scan"
        return f"{self.percent:.1f}% of lesion-free liver"


class Division(BaseModel, frozen=True):
    remnant: Portion
    resected: Portion


class Clearance(BaseModel, frozen=True):
    lesion: int
    fate: Literal["removed", "cut through", "left in the remnant"]
    margin_mm: float | None
    """From its surface to the nearest cut. None if it is left, or if nothing is cut."""


class VesselCut(BaseModel, frozen=True):
    point_ras_mm: Point
    diameter_mm: float


class Resection(Division, frozen=True):
    smallest_margin_mm: float | None
    lesions: list[Clearance]
    vessel_cuts: list[VesselCut] | None
    """Widest first. None if vessels were not assessed."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def warnings(self) -> list[str]:
        warnings = []
        for fate in "cut through", "left in the remnant":
            if numbers := [str(each.lesion) for each in self.lesions if each.fate == fate]:
                subject = "Lesion {} is" if len(numbers) == 1 else "Lesions {} are"
                warnings.append(f"{subject.format(', '.join(numbers))} {fate}.")
        return warnings

    def require_a_cut(self) -> None:
        if not (self.resected.volume_ml and self.remnant.volume_ml):
            raise Refusal(
                "These cuts miss the liver. A plan must remove some of it and leave some."
            )

    def facts(self) -> dict[str, str]:
        margin_mm, cuts = self.smallest_margin_mm, self.vessel_cuts
        widest = f", the widest {cuts[0].diameter_mm:.0f} mm" if cuts else ""
        return {
            "Remnant": f"{self.remnant.text}, {self.remnant.share_text}",
            "Resected": f"{self.resected.text}, {self.resected.share_text}",
            "Smallest margin": "none to measure" if margin_mm is None else f"{margin_mm:.1f} mm",
            "Vessels cut": "not assessed" if cuts is None else f"{len(cuts)}{widest}",
        }

    def summary(self) -> list[str]:
        return [*(f"{name}: {text}" for name, text in self.facts().items()), *self.warnings]


class PlanFile(BaseModel, frozen=True):
    cuts: Cuts
    resection: Resection
