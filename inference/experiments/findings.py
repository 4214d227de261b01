"""What an experiment comes to, and the trained variants that it rests on."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from inference.frames.images import Picture, write_image
from inference.models.card import TrainingRun
from inference.models.device import best_device
from inference.models.file import Model, load_model
from inference.progress import Progress
from inference.tasks import find_task
from inference.train import checkpoint_of, train
from inference.training.evaluation import Table

CURVES = {True: "still improving", False: "flat", None: "too short to say"}


@dataclass(frozen=True)
class Findings:
    tables: list[Table]
    notes: list[str]
    sheet: Picture

    def write(self, folder: Path) -> None:
        (folder / "findings.json").write_text(
            json.dumps({"tables": self.tables, "notes": self.notes}, indent=2)
        )
        write_image(self.sheet, folder / "sheet.png")


@dataclass(frozen=True)
class Variant:
    name: str
    title: str
    preset: str
    on_cpu: dict[str, Any]
    """A paper's batch would take a CPU minutes, and leave the budget no steps."""

    changes: dict[str, Any]

    def trained(
        self, task: str, data: Path, out: Path, changes: dict[str, Any], progress: Progress
    ) -> Model:
        """A finished model of its name in `out` is used as it is, so an experiment can resume."""
        path = out / f"{self.name}.safetensors"
        if not path.exists() or checkpoint_of(path).exists():
            reduced = self.on_cpu if best_device().type == "cpu" else {}
            chosen = {"validations": 4, "scored": 0} | reduced | self.changes | changes
            settings = find_task(task).settings_for(self.preset, chosen)

            def named(fraction: float, stage: str) -> None:
                progress(fraction, f"{self.title}: {stage}")

            train(
                task, data, settings, path, f"An experiment's variant: {self.title}", progress=named
            )
        return load_model(path.absolute())


def budget_of(run: TrainingRun) -> str:
    batch = "{batch}×{crop}²".format_map(run.settings)
    return f"{run.minutes:g} min, {run.steps:,} steps of {batch}"


def milliseconds(action: Callable[[], object], within_s: float = 1) -> float:
    """The median of as many calls as fit. Filters return pictures, so a GPU's work has ended."""
    times: list[float] = []
    while sum(times) < within_s:
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return 1000 * median(times)
