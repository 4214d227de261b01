"""The only list of what Viscera can learn. Importable without torch."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from inference.progress import Progress
from inference.refusal import Refusal
from inference.segmentation.settings import SegmentationSettings
from inference.training.settings import TrainingSettings

if TYPE_CHECKING:
    from inference.models.file import Model
    from inference.training.task import Evaluation, Task


@dataclass(frozen=True)
class TaskEntry:
    settings: type[TrainingSettings]
    factory_name: str
    evaluator_name: str

    @property
    def factory(self) -> Callable[..., "Task"]:
        return resolve_name(self.factory_name)  # type: ignore[no-any-return]

    @property
    def evaluator(self) -> Callable[["Model", Path, Progress], "Evaluation | None"]:
        """Scores a model on the items of a folder that it has not learnt from, if any."""
        return resolve_name(self.evaluator_name)  # type: ignore[no-any-return]


TASKS = {
    "segmentation": TaskEntry(
        SegmentationSettings,
        "inference.segmentation.training.task:SegmentationTask",
        "inference.evaluation.segmentation:evaluate",
    ),
}


def find_task(name: str) -> TaskEntry:
    if name not in TASKS:
        raise Refusal(f"There is no task called {name}. Choose from: {', '.join(TASKS)}.")
    return TASKS[name]
