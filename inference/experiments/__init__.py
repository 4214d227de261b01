"""The papers' comparisons, each as one run at equal budgets. This list needs no torch."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from inference.progress import Progress
from inference.refusal import Refusal

if TYPE_CHECKING:
    from inference.experiments.findings import Findings


@dataclass(frozen=True)
class ExperimentEntry:
    title: str
    task: str
    """Whose data it takes, if any one's."""

    runner_name: str
    download: str
    needs_removed: bool = False

    @property
    def runner(self) -> Callable[[Path, Path, dict[str, Any], int | None, Progress], "Findings"]:
        """Takes the data, a folder for the models, changes to their settings, and most to score."""
        return resolve_name(f"{__name__}.{self.runner_name}")  # type: ignore[no-any-return]


_FOR_KID = "Inception v3 and MobileNetV3"
EXPERIMENTS = {
    "desmoking": ExperimentEntry(
        "LSD3K's benchmark", "desmoking", "desmoking:run", "VGG-16, for LPIPS"
    ),
    "instruments": ExperimentEntry(
        "LSD3K's instrument detection under smoke", "", "instruments:run", "ResNet-50"
    ),
    "generators": ExperimentEntry(
        "The four U-Nets of CycleGAN", "translation", "translation:generators", _FOR_KID
    ),
    "cleansing": ExperimentEntry(
        "Cleansing against no cleansing", "translation", "translation:cleansing", _FOR_KID, True
    ),
    "temporal": ExperimentEntry(
        "tempCycleGAN against its baselines", "video-translation", "translation:temporal", _FOR_KID
    ),
}


def find_experiment(name: str) -> ExperimentEntry:
    if name not in EXPERIMENTS:
        raise Refusal(
            f"There is no experiment called {name}. Choose from: {', '.join(EXPERIMENTS)}."
        )
    return EXPERIMENTS[name]
