"""Commands that train and score models."""

import json
import os
import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from inference.refusal import Refusal
from webapp.cli.terminal import print_tables, progress_bar

Data = Annotated[Path, Argument(help="A folder of data, laid out as `viscera tasks TASK` says")]
ModelName = Annotated[
    str, Argument(help="A model file, a bundled model's name, or hf://OWNER/REPOSITORY[/FILE]")
]
Steps = Annotated[int | None, Option(help="Stop after this many steps")]
Minutes = Annotated[float | None, Option(help="Stop after training this long")]
Changes = Annotated[
    list[str] | None, Option("--set", help="NAME=VALUE for any of the task's settings")
]


def tasks(task: Annotated[str | None, Argument(help="One to describe in full")] = None) -> None:
    """List what can be trained, or one task's folder layout, presets and settings."""
    from inference.tasks import TASKS, find_task

    if task is None:
        rows = [[name, entry.title, entry.bundled or "–"] for name, entry in TASKS.items()]
        return print_tables([[["Task", "Learns", "Bundled model"], *rows]])
    entry = find_task(task)
    print(f"{entry.title}. {entry.layout}")
    presets = [["Preset", "", "From the paper", "Ours"]]
    for name, preset in entry.presets.items():
        listed = (
            " ".join(f"{k}={v}" for k, v in each.items()) for each in (preset.papers, preset.ours)
        )
        presets.append([name, preset.title, *listed])
    fields = entry.settings.model_fields.items()
    settings = [
        [name, "" if f.default is None else str(f.default), f.description or ""]
        for name, f in fields
    ]
    return print_tables([presets, [["Setting", "Default", ""], *settings]])


def train(
    task: Annotated[str, Argument(help="What to learn: `viscera tasks` lists them")],
    data: Data,
    out: Annotated[Path, Option("--out", "-o", help="The model file to write")],
    preset: Annotated[str, Option(help="default, quick, or a paper's")] = "default",
    steps: Steps = None,
    minutes: Minutes = None,
    seed: Annotated[int, Option(help="Decides the first weights and every batch")] = 0,
    start: Annotated[str | None, Option("--from", help="A model to go on training")] = None,
    changes: Changes = None,
) -> None:
    """Train a model, and score it on held-out data. Run it again to resume after a stop."""
    from inference.models.file import load_model
    from inference.tasks import find_task
    from inference.train import train as run_training

    settings = find_task(task).settings_for(
        preset, chosen(changes, steps=steps, minutes=minutes, seed=seed)
    )
    model = load_model(start) if start else None
    with progress_bar() as progress:
        evaluation = run_training(task, data, settings, out, command_line(), model, progress)
    if evaluation:
        print_tables(evaluation.tables)
    if os.environ.get("RANK", "0") == "0":
        unscored = not evaluation and settings.scored != 0
        print(f"Wrote {out}." + " No patient or video was held out to score it on." * unscored)


def evaluate(
    model: ModelName,
    data: Data,
    out: Annotated[
        Path | None, Option("--out", "-o", help="A folder for every score and the worst pictures")
    ] = None,
    most: Annotated[int | None, Option(min=1, help="Score only so many items")] = None,
    as_json: Annotated[bool, Option("--json", help="Print only JSON")] = False,
) -> None:
    """Score a model on the patients or videos in DATA that it was not trained on."""
    from inference.atomic import atomic_folder
    from inference.models.file import load_model
    from inference.tasks import find_task

    loaded = load_model(model)
    with progress_bar() as progress:
        evaluation = find_task(loaded.card.task).evaluator(loaded, data, progress, most)
    if evaluation is None:
        raise Refusal(
            f"The model was trained on every patient or video in {data}. Score it on others."
        )
    if out:
        with atomic_folder(out) as scratch:
            evaluation.write(scratch)
    if not as_json:
        print_tables(evaluation.tables)
    print(json.dumps(evaluation.summary))


def card(model: ModelName) -> None:
    """Print a model's card: its input, data, licence, training commands and scores."""
    from inference.models.locating import locate, read_card

    print(read_card(locate(model)).model_dump_json(indent=2, exclude={"trained_on"}))


def chosen(changes: list[str] | None, **options: Any) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    return given | dict(change.partition("=")[::2] for change in changes or [])


def command_line() -> str:
    return shlex.join(["viscera", *sys.argv[1:]])


def experiment(
    name: Annotated[
        str, Argument(help="cascade, desmoking, instruments, generators, cleansing or temporal")
    ],
    data: Annotated[Path, Argument(help="As for the task's training; see docs/training.md")],
    out: Annotated[Path, Option("--out", "-o", help="A folder for the models and the findings")],
    minutes: Annotated[float | None, Option(help="For each variant; 10 by default")] = None,
    steps: Annotated[int | None, Option(help="For each variant, in place of minutes")] = None,
    most: Annotated[int | None, Option(min=2, help="Score only so many held-out items")] = None,
    changes: Changes = None,
) -> None:
    """Repeat a paper's comparison at equal budgets. Models already in OUT are not trained again."""
    from inference.atomic import atomic_folder
    from inference.experiments import find_experiment

    budget = {"steps": steps, "minutes": minutes or (None if steps else 10)}
    with progress_bar() as progress:
        findings = find_experiment(name).runner(
            data, out, chosen(changes, **budget), most, progress
        )
    with atomic_folder(out) as scratch:
        findings.write(scratch)
    print_tables(findings.tables)
    print(*findings.notes, f"The pictures are in {out / 'sheet.png'}.", sep="\n")
