"""What a user may choose when training a translator. Importable without torch."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from inference.models.card import ModelCard
from inference.training.settings import Preset, TrainingSettings

GeneratorName = Literal["viscera", "shallow-unet", "unet", "deep-unet", "residual-unet", "resnet"]
Temporal = Literal["single", "pairs", "triplets"]
Width = Annotated[int, Field(ge=4, le=128, multiple_of=4)]
Side = Annotated[int, Field(ge=64, le=1024)]
U_NETS: dict[str, str] = {
    "shallow-unet": "Shallow U-Net",
    "unet": "U-Net",
    "deep-unet": "Deep U-Net",
    "residual-unet": "Residual U-Net",
}


class Architecture(BaseModel, frozen=True):
    generator: GeneratorName
    width: Width
    temporal: Temporal
    canvas: bool
    side: Side
    """The shorter side at which it learnt to see frames."""

    @property
    def frames(self) -> int:
        """How many the generator takes and gives at once."""
        return {"single": 1, "pairs": 2, "triplets": 3}[self.temporal]

    @classmethod
    def of(cls, card: ModelCard) -> "Architecture":
        return card.architecture_for(cls, "translation", "video-translation")


class TranslationSettings(TrainingSettings, frozen=True):
    epochs: float | None = Field(None, gt=0, description="Stop after so many passes over the data")
    generator: GeneratorName = Field("viscera", description="Viscera's live one, or a paper's")
    width: Width = Field(32, description="Channels of the generator's first layer")
    temporal: Temporal = Field(
        "single", description="One frame at a time, tempCycleGAN's pairs, or three stacked"
    )
    canvas: bool = Field(False, description="Grow texture from fixed noise, not the source's grain")
    critic: Literal["projected", "patch", "whole"] = Field(
        "projected", description="Judge ImageNet features and patches, patches, or whole frames"
    )
    objective: Literal["log", "squares"] = Field(
        "log", description="The original adversarial loss, or least squares"
    )
    cycle_weight: float = Field(0, ge=0, description="λ. At 0 there is no way back to learn")
    shading_weight: float = Field(1.5, ge=0, description="Keeps folds and polyps, and invents none")
    edge_weight: float = Field(0.3, ge=0, description="Keeps instruments and sutures sharp")
    matching_weight: float = Field(
        5, ge=0, description="tempCycleGAN's L1 between frames of one time"
    )
    steadiness_weight: float = Field(0, ge=0, description="Holds the result to the source's motion")
    history: int = Field(0, ge=0, le=500, description="Earlier results that critics still see")
    batch: int = Field(4, ge=1, le=256, description="Frames or triplets a step")
    side: Side = Field(256, description="Frames are scaled to this shorter side")
    crop: int = Field(128, ge=64, le=1024, multiple_of=32, description="The side of a random piece")
    optimiser: Literal["muon", "adam"] = Field("muon", description="Muon learns more in a step")
    learning_rate: float = Field(0.002, gt=0, description="The peak rate")
    source_interval_s: float = Field(0.2, ge=0, description="Between samples of a source video")
    target_interval_s: float = Field(0.2, ge=0, description="Between samples of a target video")
    cleansed: bool = Field(True, description="Leave out frames that frames.csv tags or rejects")
    validation_frames: int = Field(64, ge=2, le=5000, description="For KID while training")

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.crop > self.side:
            raise ValueError("crop must not exceed side")
        if not self.cycle_weight + self.shading_weight + self.edge_weight:
            raise ValueError(
                "cycle_weight, shading_weight or edge_weight must tie the result to its source"
            )
        return self


class VideoTranslationSettings(TranslationSettings, frozen=True):
    temporal: Temporal = Field(
        "pairs", description="One frame at a time, tempCycleGAN's pairs, or three stacked"
    )
    canvas: bool = Field(True, description="Grow texture from fixed noise, not the source's grain")
    shading_weight: float = Field(0.1, ge=0, description="Keeps folds and polyps, and invents none")
    edge_weight: float = Field(1.5, ge=0, description="Keeps instruments and sutures sharp")
    steadiness_weight: float = Field(
        10, ge=0, description="Holds the result to the source's motion"
    )


_CYCLE_GAN = {
    "shading_weight": 0,
    "edge_weight": 0,
    "steadiness_weight": 0,
    "optimiser": "adam",
    "width": 64,
}
_QUICK = Preset(
    "A quick trial",
    {"steps": 100, "side": 128, "crop": 96, "validation_frames": 16, "validations": 3},
)
PRESETS = {
    "default": Preset("Viscera's live translator", {"steps": 20_000}),
    "quick": _QUICK,
    **{
        name: Preset(
            f"The virtual-to-real paper: {title}",
            _CYCLE_GAN | {"critic": "patch", "cycle_weight": 10, "learning_rate": 2e-4},
            {
                "generator": name,
                "objective": "log",
                "batch": 20,
                "epochs": 100,
                "side": 256,
                "crop": 256,
            },
        )
        for name, title in U_NETS.items()
    },
}
VIDEO_PRESETS = {
    "default": Preset("Viscera's live translator", {"steps": 20_000}),
    "quick": _QUICK,
    **{
        name: Preset(
            f"The tempCycleGAN paper: {title}",
            _CYCLE_GAN | {"objective": "squares"},
            {"generator": "resnet", "temporal": temporal, "critic": "whole", "cycle_weight": 10}
            | {"history": 50, "batch": 1, "learning_rate": 1e-4, "schedule": "constant"}
            | {
                "epochs": 60,
                "side": 286,
                "crop": 256,
                "source_interval_s": 4,
                "target_interval_s": 8,
            },
        )
        for name, temporal, title in [
            ("tempcyclegan", "pairs", "tempCycleGAN"),
            ("cyclegan", "single", "CycleGAN on single frames"),
            ("cyclegan-3", "triplets", "CycleGAN on three frames"),
        ]
    },
}
