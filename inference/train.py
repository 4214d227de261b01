"""One training run, from a data folder to a model file with its card."""

from pathlib import Path

import torch

from inference.models.card import ModelCard, TrainingRun
from inference.models.device import best_device, describe
from inference.models.file import Model, load_model, save_model
from inference.progress import Progress, silent, span
from inference.tasks import find_task
from inference.training.loop import run_loop
from inference.training.settings import TrainingSettings
from inference.training.task import Evaluation


def train(
    task_name: str,
    data: Path,
    settings: TrainingSettings,
    out: Path,
    command: str,
    start: Model | None = None,
    progress: Progress = silent,
) -> Evaluation | None:
    """Train, write `out`, and record in it how the written weights do on held-out data."""
    torch.manual_seed(settings.seed)
    entry, device = find_task(task_name), best_device()
    task = entry.factory(data, settings, device, start, span(progress, 0, 0.02))

    def checkpoint(steps: int, minutes: float) -> None:
        run = TrainingRun(
            command=command,
            steps=steps,
            minutes=round(minutes, 1),
            device=describe(device),
            settings=settings.model_dump(mode="json", exclude={"credit", "licence"}),
        )
        card = ModelCard(
            name=out.stem,
            task=task_name,
            architecture=task.architecture,
            data=_inherit(start.card.data if start else None, settings.credit),
            licence=_inherit(start.card.licence if start else None, settings.licence),
            runs=[*(start.card.runs if start else []), run],
            trained_on=sorted({*(start.card.trained_on if start else []), *task.trained_on}),
        )
        save_model(card, task.network, out)

    run_loop(task, settings, checkpoint, span(progress, 0.02, 0.97))
    written = load_model(out.absolute())
    evaluation = entry.evaluator(written, data, span(progress, 0.97, 1))
    metrics = evaluation.summary if evaluation else {}
    card = written.card.model_copy(update={"metrics": metrics})
    save_model(card, task.network, out)
    return evaluation


def _inherit(earlier: str | None, own: str) -> str:
    """Weights keep the credit and terms of everything that they have learnt from."""
    return f"{earlier}; then {own}" if earlier and earlier != own else own
