"""Stored models in a job's process."""

from pathlib import Path
from typing import Any

from inference.models.file import Model, load_model
from inference.tasks import find_task
from webapp.accounts.models import User
from webapp.core.storage import local_file
from webapp.jobs.work import Work
from webapp.registry.models import StoredModel

_ready: dict[str, tuple[str, Any]] = {}


def loaded(stored: StoredModel, scratch: Path) -> Model:
    return load_model(local_file([str(stored.file.name)], scratch))


def runner_of(stored: StoredModel, scratch: Path) -> Any:
    """Ready for use. Each task's latest is kept for the next job."""
    if _ready.get(stored.task, ("",))[0] != stored.sha256:
        model = loaded(stored, scratch)
        _ready[stored.task] = stored.sha256, find_task(model.card.task).runner(model)
    return _ready[stored.task][1]


def draft_model(
    path: Path, model: Model, origin: str, user: User | None, work: Work
) -> StoredModel:
    """Its file is stored, and its row is not yet saved."""
    return StoredModel(
        team=work.job.team,
        file=work.store(path),
        sha256=model.sha256,
        origin=origin,
        created_by=user,
        **StoredModel.fields_of(model.card),
    )
