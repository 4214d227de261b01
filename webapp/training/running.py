"""The job that trains. Its checkpoint is stored, so any worker can take it up after a stop."""

import shlex
import shutil
import time
from pathlib import Path

from django.db import transaction

from inference.frames.images import Picture, encoded
from inference.models.file import load_model
from inference.progress import span
from inference.refusal import Refusal
from inference.tasks import find_task
from inference.train import checkpoint_of, train
from inference.training.loop import Paused, Watcher
from inference.training.state import History
from webapp.core.storage import delete_on_commit, local_file, store_in
from webapp.jobs.work import ClaimLost, Work
from webapp.registry.loading import draft_model, loaded
from webapp.registry.models import StoredModel
from webapp.training.inputs import write_inputs
from webapp.training.models import Run


class _Recorder(Watcher):
    def __init__(self, run: Run, checkpoint: Path, work: Work) -> None:
        self.run, self.checkpoint, self.work = run, checkpoint, work
        self.row = Run.objects.filter(pk=run.pk)
        self.written_at = self.asked_at = 0.0

    def advanced(self, history: History, picture: Picture | None) -> None:
        self.history = history
        if picture is not None:
            with transaction.atomic():
                if self.work.job.write():  # Else it may show a patient who was just withdrawn.
                    self.row.update(picture=encoded(picture, ".jpg"))
        if picture is not None or time.monotonic() - self.written_at > 1:
            self.written_at = time.monotonic()
            self.row.update(history=history.model_dump(exclude={"signature"}))

    def saved(self) -> None:
        with self.checkpoint.open("rb") as file:
            name = store_in("checkpoints", file)
        with transaction.atomic():
            held = self.work.job.write() and self.row.update(checkpoint=name)
            delete_on_commit(str(self.run.checkpoint.name or "") if held else name)
        if not held:
            raise ClaimLost
        self.run.checkpoint = name

    def wants_pause(self) -> bool:
        if time.monotonic() - self.asked_at < 0.5:
            return False
        self.asked_at = time.monotonic()
        return self.row.filter(paused=True).exists()


def run(work: Work) -> None:
    row: Run = Run.objects.get(job=work.job)
    settings = find_task(row.task).settings.parse(row.settings)
    out = work.scratch / "model.safetensors"
    # A cleansing model learns from the frames that were removed, too.
    data = write_inputs(
        row.inputs,
        row.team,
        work.scratch / "data",
        span(work.progress, 0, 0.02),
        with_removed=row.task == "cleansing",
    )
    if row.checkpoint.name:
        shutil.copyfile(local_file([row.checkpoint.name], work.scratch), checkpoint_of(out))
    start = loaded(row.start, work.scratch) if row.start else None
    recorder = _Recorder(row, checkpoint_of(out), work)
    error = ""
    try:
        train(
            row.task,
            data,
            settings,
            out,
            _command(row),
            start,
            span(work.progress, 0.02, 1),
            recorder,
            row.name,
        )
    except Paused:
        with transaction.atomic():
            # Unless it was resumed in the meantime.
            (work.job.cancel if recorder.row.filter(paused=True).exists() else work.job.requeue)()
        return
    except Refusal as refusal:
        error = str(refusal).replace(f"{data}/", "").replace(str(data), "The dataset")
        if not out.exists():
            raise Refusal(error) from refusal
    model = draft_model(out, load_model(out), f"Trained on {row.data}", row.created_by, work)
    with work.commit(error):
        if same := StoredModel.objects.filter(team=row.team, sha256=model.sha256).first():
            delete_on_commit(str(model.file.name))
        (same or model).save()
        recorder.row.update(model=same or model)
        if hasattr(recorder, "history"):
            recorder.row.update(history=recorder.history.model_dump(exclude={"signature"}))
        if not error:
            delete_on_commit(str(row.checkpoint.name or ""))
            recorder.row.update(checkpoint="")


def _command(row: Run) -> str:
    """What gives the same run in a terminal, on the exported data."""
    usual = find_task(row.task).settings_for(row.preset, {}).model_dump(mode="json")
    changed = {
        key: value
        for key, value in row.settings.items()
        if value != usual[key] and value is not None
    }
    words = [
        "viscera",
        "train",
        row.task,
        "DATA",
        "-o",
        f"{row.name}.safetensors",
        "--preset",
        row.preset,
    ]
    words += ["--from", f"{row.start.name}.safetensors"] if row.start else []
    for key in sorted(changed.keys() - {"credit", "licence"}):
        value = changed[key]
        words += [
            "--set",
            f"{key}={','.join(map(str, value)) if isinstance(value, list) else value}",
        ]
    return shlex.join(words)
