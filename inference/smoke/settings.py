"""What a user may choose when making smoke or learning to remove it. Importable without torch."""

from typing import Literal, get_args

from pydantic import BaseModel, Field

from inference.choices import Choices
from inference.models.card import ModelCard
from inference.training.settings import Preset, TrainingSettings

NetworkName = Literal["viscera", "aod-net", "griddehazenet", "restormer", "dehamer", "dehazeformer"]
TITLES = dict(
    zip(
        get_args(NetworkName),
        ["Viscera", "AOD-Net", "GridDehazeNet", "Restormer", "Dehamer", "DehazeFormer"],
        strict=True,
    )
)


class Recipe(Choices, frozen=True):
    """The defaults give LSD3K's shape."""

    count: int = Field(3000, ge=1, le=100_000, description="Pairs in all")
    seed: int = Field(0, ge=0, lt=2**63)
    side: int = Field(480, ge=32, le=2048, description="Of each square picture")
    lowest_grade: int = Field(1, ge=0, le=6, description="Of density, up to 6; 0 is smoke-free")
    scattering: bool = Field(False, description="Smoke also dims what lies behind it")
    clip_frames: int = Field(
        1, ge=1, le=250, description="Consecutive pairs under one moving plume"
    )


class Architecture(BaseModel, frozen=True):
    network: NetworkName

    @classmethod
    def of(cls, card: ModelCard) -> "Architecture":
        return card.architecture_for(cls, "desmoking")


class DesmokingSettings(TrainingSettings, frozen=True):
    network: NetworkName = Field("viscera", description="Viscera's own, or one of LSD3K's five")
    batch: int = Field(12, ge=1, le=1024, description="Pairs a step")
    crop: int = Field(160, ge=32, le=1024, multiple_of=16, description="A training picture's side")
    whole_frames: bool = Field(
        True, description="Shrink most of a frame to that side, rather than cut a piece out"
    )
    clear_share: float = Field(0.2, ge=0, lt=1, description="Of frames shown with no smoke at all")
    optimiser: Literal["muon", "adam"] = Field("muon", description="Muon learns more in a step")
    learning_rate: float = Field(0.006, gt=0, description="The peak rate")


def _published(network: NetworkName, **papers: float) -> Preset:
    """LSD3K states no settings, so these are from the network's own paper."""
    ours = {"network": network, "whole_frames": False, "optimiser": "adam", "steps": 100_000}
    return Preset(f"{TITLES[network]}, as in its paper", ours, papers)


PRESETS = {
    "default": Preset("Viscera's desmoker", {"steps": 20_000}),
    "quick": Preset("A quick trial", {"steps": 200, "batch": 8, "crop": 128}),
    "aod-net": _published("aod-net", learning_rate=1e-3, batch=8),
    "griddehazenet": _published("griddehazenet", learning_rate=1e-3, batch=24, crop=240),
    "restormer": _published("restormer", learning_rate=3e-4, batch=64, crop=128),
    "dehamer": _published("dehamer", learning_rate=1e-4, crop=256),
    "dehazeformer": _published("dehazeformer", learning_rate=2e-4, batch=16, crop=256),
}
