"""The measurements of one segmentation, as stored and shown. Importable without torch."""

from pydantic import BaseModel

NOTICE = "Viscera is for research and training. It is not a certified medical device."


def millilitres(volume_ml: float, at_least: bool, decimals: int = 1) -> str:
    number = f"{volume_ml:,.0f}" if volume_ml >= 100 else f"{volume_ml:.{decimals}f}"
    return f"at least {number} mL" if at_least else f"{number} mL"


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

    centre_in_file_mm: tuple[float, float, float] | None = None
    """Takes the place of `centre_ras_mm` if the scan's orientation is unknown."""

    accepted: bool = False
    """A clinician has confirmed it, or drew it."""

    @property
    def centre_mm(self) -> tuple[float, float, float] | None:
        return self.centre_ras_mm or self.centre_in_file_mm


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
    centre_ras_mm: tuple[float, float, float] | None = None
    """Of the labelled voxels."""

    corrected_by: list[str] = []
    """Everyone who has changed the labels since they were made or imported."""

    rejected_lesions: int = 0
    notice: str = NOTICE

    def volume_text(self, structure: str) -> str:
        if (volume_ml := self.volumes_ml[structure]) is None:
            return "not assessed"
        if self.model and structure == "lesion" and not volume_ml:
            return "no candidates"
        return millilitres(volume_ml, self.at_least)

    def remarks(self) -> list[str]:
        """All that a reader of the numbers must be told, as sentences."""
        remarks = [*self.warnings]
        remarks += [
            f"{n.capitalize()}: not assessed. {why}" for n, why in self.not_assessed.items()
        ]
        if self.corrected_by:
            remarks.append(f"The labels were corrected by {', '.join(self.corrected_by)}.")
        return [*remarks, *self.lesion_remarks(), self.notice]

    def lesion_remarks(self) -> list[str]:
        remarks = [self.lesion_note] if self.lesion_note else []
        if sizes := [f"{r.found} of {r.total} ({r.size})" for r in self.lesion_recall if r.total]:
            remarks.append(f"Of real lesions in held-out patients, it found {', '.join(sizes)}.")
        if self.rejected_lesions:
            remarks.append(f"Rejected on review, and counted as liver: {self.rejected_lesions}.")
        return remarks
