"""What a user may choose when training a segmentation model. Importable without torch."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from inference.training.settings import Preset, TrainingSettings

PatchSide = Annotated[int, Field(ge=32, le=256, multiple_of=16)]
Commas = BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value)
HoldOut = Annotated[
    str | None,
    Field(description="Patients to keep out and score on, with commas; every sixth by default"),
]


class SegmentationSettings(TrainingSettings, frozen=True):
    hold_out: HoldOut = None
    window_hu: Annotated[tuple[float, float] | None, Commas] = Field(
        None, description="The CT values that the model sees, as LOW,HIGH; from the data by default"
    )
    batch: int = Field(3, ge=1, description="Fine patches a step")
    patch: Annotated[tuple[PatchSide, PatchSide, PatchSide], Commas] = Field(
        (80, 80, 32), description="A fine patch's voxels along x, y and z"
    )
    width: int = Field(8, ge=1, le=32, description="Scales the channels of both networks")
    learning_rate: float = Field(0.012, gt=0, description="Muon's peak rate")
    painted_lesions: float = Field(
        0.35, ge=0, le=1, description="Share of CT patches that get synthetic lesions"
    )


PRESETS = {
    "default": Preset("Viscera's two U-Nets"),
    "fine-tune": Preset("Go on from a model, gently", {"steps": 600, "learning_rate": 0.002}),
    "quick": Preset(
        "A quick trial", {"steps": 100, "width": 4, "patch": (48, 48, 32), "validations": 4}
    ),
}
