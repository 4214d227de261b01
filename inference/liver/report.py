"""The measurements of one segmentation, as stored and shown. Importable without torch."""

from pydantic import BaseModel

NOTICE = "Viscera is for research and training. It is not a certified medical device."


class ModelReference(BaseModel, frozen=True):
    name: str
    sha256: str


class Lesion(BaseModel, frozen=True):
    number: int
    """From the largest down."""

    volume_ml: float
    diameter_mm: float
    """The longest within one axial slice."""

    mean_hu: float | None
    centre_ras_mm: tuple[float, float, float] | None
    """A point inside it, near its middle. None if the scan's orientation is unknown."""

    vessel_distance_mm: float | None
    """Surface to surface; 0 if they touch, None if vessels were not assessed."""


class Recall(BaseModel, frozen=True):
    """Of the real lesions of one size in held-out patients, how many the model found."""

    size: str
    found: int
    total: int


class Report(BaseModel, frozen=True):
    model: ModelReference | None
    """None for labels that were imported."""

    voxel_size_mm: tuple[float, float, float]
    structures: list[str]
    """The names of labels 1, 2, and so on."""

    volumes_ml: dict[str, float | None]
    """`liver` is the whole liver, with lesions and vessels. None means not assessed."""

    at_least: bool
    """The organ runs off the scan, so every volume is a lower bound."""

    not_assessed: dict[str, str]
    """Why, for each such structure."""

    tumour_burden_percent: float | None
    mean_liver_hu: float | None
    """Without lesions and vessels."""

    lesions: list[Lesion]
    lesion_note: str | None
    lesion_recall: list[Recall]
    warnings: list[str]
    notice: str = NOTICE

    def volume_text(self, structure: str) -> str:
        if (volume_ml := self.volumes_ml[structure]) is None:
            return "not assessed"
        if self.model and structure == "lesion" and not volume_ml:
            return "no candidates"
        number = f"{volume_ml:,.0f}" if volume_ml >= 100 else f"{volume_ml:.1f}"
        return f"at least {number} mL" if self.at_least else f"{number} mL"

    def remarks(self) -> list[str]:
        """All that a reader of the numbers must be told, as sentences."""
        remarks = [*self.warnings]
        remarks += [
            f"{n.capitalize()}: not assessed. {why}" for n, why in self.not_assessed.items()
        ]
        return [*remarks, *self.lesion_remarks(), self.notice]

    def lesion_remarks(self) -> list[str]:
        remarks = [self.lesion_note] if self.lesion_note else []
        if sizes := [f"{r.found} of {r.total} ({r.size})" for r in self.lesion_recall if r.total]:
            remarks.append(f"Of real lesions in held-out patients, it found {', '.join(sizes)}.")
        return remarks
