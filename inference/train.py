"""One training run, from a data folder to a model file with its card."""

import json
from pathlib import Path

import torch

from inference.atomic import nearest_folder
from inference.models.card import ModelCard, TrainingRun
from inference.models.device import describe
from inference.models.file import Model, load_model, save_model
from inference.progress import Progress, silent, span
from inference.refusal import Refusal
from inference.splits import digest
from inference.tasks import find_task
from inference.training.distributed import assembled
from inference.training.evaluation import Evaluation
from inference.training.loop import Watcher, run_loop
from inference.training.settings import TrainingSettings
from inference.training.shelf import Shelf
from inference.training.state import State
from inference.training.task import Setup


def checkpoint_of(out: Path) -> Path:
    return out.with_name(f"{out.name}.checkpoint")


def train(
    task_name: str,
    data: Path,
    settings: TrainingSettings,
    out: Path,
    command: str,
    start: Model | None = None,
    progress: Progress = silent,
    watcher: Watcher | None = None,
    name: str = "",
) -> Evaluation | None:
    """Train, write `out`, and record in it how the written weights do on held-out data.

    A run that was cut off goes on from the checkpoint beside `out`.
    """
    entry, watcher = find_task(task_name), watcher or Watcher()
    if start and start.card.task != task_name:
        raise Refusal(f"{start.card.name} is a {start.card.task} model, not one for {task_name}.")
    with assembled() as crew:
        torch.manual_seed(settings.seed)
        setup = Setup(
            data, crew.device, start, Shelf(nearest_folder(out.parent)), span(progress, 0, 0.02)
        )
        task = entry.factory(setup, settings)
        chosen, origin = settings.model_dump(mode="json"), start.sha256 if start else None
        state = State(
            task, digest(json.dumps([task_name, chosen, task.trained_on, origin, crew.size]))
        )
        state.resume(checkpoint_of(out))

        def card() -> ModelCard:
            run = TrainingRun(
                command=command,
                steps=state.history.step,
                minutes=round(state.history.seconds / 60, 1),
                device=describe(crew.device) + f", {crew.size} processes" * (crew.size > 1),
                settings={key: chosen[key] for key in chosen if key not in {"credit", "licence"}},
                validations=state.history.validations,
                started_from=origin,
            )
            return ModelCard(
                name=name or out.stem,
                task=task_name,
                architecture=task.architecture,
                data=_inherit(start.card.data if start else None, settings.credit),
                licence=_inherit(start.card.licence if start else None, settings.licence),
                runs=[*(start.card.runs if start else []), run],
                trained_on=sorted({*(start.card.trained_on if start else []), *task.trained_on}),
            )

        def save() -> None:
            if crew.rank == 0:
                if state.history.stops:
                    save_model(card(), state.best.state_dict(), out)
                state.save(checkpoint_of(out))
                watcher.saved()

        run_loop(state, settings, crew, save, watcher, span(progress, 0.02, 0.95))
    if crew.rank:
        return None
    task.finish(state.best, span(progress, 0.95, 0.97))
    save_model(card(), state.best.state_dict(), out)
    evaluation = None
    if settings.scored != 0:
        written = load_model(out.absolute())
        evaluation = entry.evaluator(written, data, span(progress, 0.97, 1), settings.scored)
    if evaluation:
        scored = card().model_copy(update={"metrics": evaluation.summary})
        save_model(scored, state.best.state_dict(), out)
    checkpoint_of(out).unlink(missing_ok=True)
    return evaluation


def _inherit(earlier: str | None, own: str) -> str:
    """Weights keep the credit and terms of everything that they have learnt from."""
    return f"{earlier}; then {own}" if earlier and earlier != own else own
