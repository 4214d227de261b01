"""What a user may choose when training the cascade. Importable without torch."""

from typing import Annotated

from pydantic import Field

from inference.liver.cascade.plan import Narrowing, Spacing, WindowHu
from inference.segmentation.settings import Commas, HoldOut
from inference.training.settings import Preset, TrainingSettings

CropSide = Annotated[int, Field(ge=32, le=512, multiple_of=16)]


class CascadeSettings(TrainingSettings, frozen=True):
    hold_out: HoldOut = None
    window_hu: Annotated[WindowHu, Commas] = Field(
        (-150, 250), description="CT values are clipped to LOW,HIGH"
    )
    liver_mm: Annotated[Spacing, Commas] = Field(
        (3, 3, 4), description="The liver network's grid along x, y and z"
    )
    lesion_mm: Annotated[Spacing, Commas] = Field(
        (1.25, 1.25, 2.5), description="The grid of the lesion network, the detector and the CRF"
    )
    liver_crop: CropSide = Field(96, description="The side of the liver network's training slices")
    lesion_crop: CropSide = Field(64, description="The side of the lesion network's")
    batch: int = Field(
        4, ge=1, le=256, description="Examples a step. The detector gets twice as many"
    )
    narrowing: Narrowing = Field(
        1, description="Divides every layer's channels. Only 1 can start from ImageNet"
    )
    learning_rate: float = Field(
        1e-4, gt=0, description="Adam's peak rate. New layers get ten times as much"
    )
    tuning_scans: int = Field(
        6, ge=0, description="Most validation scans on which to choose thresholds and the CRF"
    )


_STATED = {"window_hu": (-150, 250), "narrowing": 1}
PRESETS = {
    "default": Preset("On coarse grids, for a CPU", {"steps": 2400}, _STATED),
    "thesis": Preset(
        "At the resolution of LiTS, for a GPU",
        {"steps": 50_000, "batch": 8, "liver_crop": 512, "lesion_crop": 256}
        | dict.fromkeys(["liver_mm", "lesion_mm"], (0.75, 0.75, 1.5)),
        _STATED,
    ),
    "quick": Preset(
        "A quick trial, narrow and without ImageNet",
        {"steps": 200, "narrowing": 8, "learning_rate": 1e-3, "validations": 4, "tuning_scans": 2}
        | {"liver_mm": (6, 6, 6), "lesion_mm": (2.5, 2.5, 5), "liver_crop": 48, "lesion_crop": 48},
        {"window_hu": _STATED["window_hu"]},
    ),
}
