"""Commands that train and score models."""

import json
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from inference.refusal import Refusal
from webapp.cli.terminal import print_tables, progress_bar

if TYPE_CHECKING:
    from inference.training.settings import TrainingSettings

Data = Annotated[Path, Argument(help="A folder of labelled data")]


def train(
    task: Annotated[str, Argument(help="What to learn: segmentation")],
    data: Data,
    out: Annotated[Path, Option("--out", "-o", help="The model file to write")],
    steps: Annotated[int | None, Option(help="Stop after this many steps")] = None,
    minutes: Annotated[float | None, Option(help="Stop after this long")] = None,
    seed: Annotated[int, Option(help="Decides the first weights and every batch")] = 0,
    start: Annotated[str | None, Option("--from", help="A model to go on training")] = None,
    changes: Annotated[
        list[str] | None, Option("--set", help="NAME=VALUE for any of the task's settings")
    ] = None,
) -> None:
    """Train a model, and score it on held-out patients."""
    from inference.models.file import load_model
    from inference.tasks import find_task
    from inference.train import train as run_training

    budget = {"steps": steps, "minutes": minutes, "seed": seed}
    settings = _parse_settings(find_task(task).settings, budget, changes or [])
    command = shlex.join(["viscera", *sys.argv[1:]])
    model = load_model(start) if start else None
    with progress_bar() as progress:
        evaluation = run_training(task, data, settings, out, command, model, progress)
    if evaluation:
        print_tables(evaluation.tables)
    print(
        f"Wrote {out}." if evaluation else f"Wrote {out}. No patient was held out to score it on."
    )


def evaluate(
    model: Annotated[str, Argument(help="A model file, or a bundled model's name")],
    data: Data,
    out: Annotated[
        Path | None, Option("--out", "-o", help="A folder for every score and the worst pictures")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print only JSON")] = False,
) -> None:
    """Score a model on the patients in DATA that it was not trained on."""
    from inference.atomic import atomic_folder
    from inference.models.file import load_model
    from inference.tasks import find_task

    loaded = load_model(model)
    with progress_bar() as progress:
        evaluation = find_task(loaded.card.task).evaluator(loaded, data, progress)
    if evaluation is None:
        raise Refusal(f"The model was trained on every patient in {data}. Score it on others.")
    if out:
        with atomic_folder(out) as scratch:
            evaluation.write(scratch)
    if not as_json:
        print_tables(evaluation.tables)
    print(json.dumps(evaluation.summary))


def card(model: Annotated[str, Argument(help="A model file, or a bundled model's name")]) -> None:
    """Print a model's card: its input, data, licence, training commands and scores."""
    from inference.models.file import load_model

    print(load_model(model).card.model_dump_json(indent=2, exclude={"trained_on"}))


def _parse_settings(
    kind: type["TrainingSettings"], values: dict[str, Any], changes: list[str]
) -> "TrainingSettings":
    from pydantic import ValidationError

    for change in changes:
        name, _, value = change.partition("=")
        if name not in kind.model_fields:
            known = "".join(f"\n  {n}: {f.description}" for n, f in kind.model_fields.items())
            raise Refusal(f"There is no setting called {name}. The settings are:{known}")
        values[name] = value
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise Refusal(f"The setting {first['loc'][0]} is wrong: {first['msg']}.") from error
