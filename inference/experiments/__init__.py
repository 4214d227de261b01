"""The papers' comparisons, each as one run at equal budgets. This list needs no torch."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from inference.progress import Progress
from inference.refusal import Refusal
from inference.tasks import TASKS

if TYPE_CHECKING:
    from inference.experiments.findings import Findings


@dataclass(frozen=True)
class ExperimentEntry:
    title: str
    inputs: dict[str, tuple[str, ...]]
    """As a task's."""

    runner_name: str
    download: str
    optional: tuple[str, ...] = ()
    """Inputs that it can do without."""

    needs_removed: bool = False
    """Whether it wants the frames that cleansing removed, too."""

    uses: str = ""
    """A task whose model it tests, as the setting `model`."""

    @property
    def runner(self) -> Callable[[Path, Path, dict[str, Any], int | None, Progress], "Findings"]:
        """Takes the data, a folder for the models, changes to their settings, and most to score."""
        return resolve_name(f"{__name__}.{self.runner_name}")  # type: ignore[no-any-return]


_SIDES, _FOR_KID = TASKS["translation"].inputs, "Inception v3 and MobileNetV3"
EXPERIMENTS = {
    "desmoking": ExperimentEntry(
        "LSD3K's benchmark",
        {"data": ("pairs",), "unpaired": ("images",)},
        "desmoking:run",
        "VGG-16, for LPIPS",
        optional=("unpaired",),
    ),
    "instruments": ExperimentEntry(
        "LSD3K's instrument detection under smoke",
        {"data": ("images",)},
        "instruments:run",
        "ResNet-50",
        uses="desmoking",
    ),
    "generators": ExperimentEntry(
        "The four U-Nets of CycleGAN", _SIDES, "translation:generators", _FOR_KID
    ),
    "cleansing": ExperimentEntry(
        "Cleansing against no cleansing",
        _SIDES,
        "translation:cleansing",
        _FOR_KID,
        needs_removed=True,
    ),
    "temporal": ExperimentEntry(
        "tempCycleGAN against its baselines", _SIDES, "translation:temporal", _FOR_KID
    ),
    "cascade": ExperimentEntry(
        "The HoloLens thesis's cascade, stage by stage",
        TASKS["cascade"].inputs,
        "cascade:run",
        "VGG-16 and ResNet-50",
        uses="segmentation",
    ),
}


def find_experiment(name: str) -> ExperimentEntry:
    if name not in EXPERIMENTS:
        raise Refusal(
            f"There is no experiment called {name}. Choose from: {', '.join(EXPERIMENTS)}."
        )
    return EXPERIMENTS[name]
