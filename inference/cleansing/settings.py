"""What a user may choose when training tag suggestions. Importable without torch."""

from typing import Annotated

from pydantic import BaseModel, Field

from inference.cleansing.tags import MOST_TAGS
from inference.models.card import ModelCard
from inference.training.settings import Preset, TrainingSettings

Side = Annotated[int, Field(ge=64, le=512, multiple_of=32)]


class Architecture(BaseModel, frozen=True):
    tags: list[Annotated[str, Field(pattern=r"^\w{1,40}$")]] = Field(
        min_length=1, max_length=MOST_TAGS
    )
    side: Side

    @classmethod
    def of(cls, card: ModelCard) -> "Architecture":
        return card.architecture_for(cls, "cleansing")


class CleansingSettings(TrainingSettings, frozen=True):
    batch: int = Field(16, ge=2, le=1024, description="Frames a step")
    side: Side = Field(224, description="Of the square that the network sees")
    frozen_stages: int = Field(3, ge=0, le=7, description="Early stages that stay as ImageNet's")
    learning_rate: float = Field(3e-4, gt=0, description="AdamW's peak rate")
    joined: float = Field(
        0.5, ge=0, le=1, description="Share of frames in which a part is another, fit frame's"
    )
    simulated: float = Field(
        0.06, ge=0, le=0.5, description="Share of frames that are blurred, and of those veiled"
    )


PRESETS = {
    "default": Preset("As the bundled model", {"steps": 700}),
    "quick": Preset("A quick trial", {"steps": 60, "side": 128, "frozen_stages": 5}),
}
