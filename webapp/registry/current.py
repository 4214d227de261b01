"""Which model does a task's work. Workers ask for each job, so a change needs no restart."""

import hashlib
from functools import cache
from pathlib import Path

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from inference.models.card import ModelCard
from inference.models.locating import locate, read_card
from inference.refusal import Refusal
from inference.tasks import find_task
from webapp.accounts.models import Team, User
from webapp.jobs.models import announce
from webapp.registry.models import Promotion, StoredModel


def current_model(team: Team, task: str) -> StoredModel:
    latest = Promotion.objects.filter(team=team, task=task).select_related("model").first()
    return latest.model if latest else bundled_model(team, task)


def bundled_model(team: Team, task: str) -> StoredModel:
    name = settings.SEGMENTATION_MODEL if task == "segmentation" else find_task(task).bundled
    file, sha256, card = _stored_once(locate(name))
    fields = {
        "file": file,
        "origin": "Came with Viscera",
        "bundled": True,
        **StoredModel.fields_of(card),
    }
    model: StoredModel = StoredModel.objects.get_or_create(
        team=team, sha256=sha256, defaults=fields
    )[0]
    return model


@transaction.atomic
def promote(
    model: StoredModel, reason: str, user: User, undoes: Promotion | None = None
) -> Promotion:
    if (replaced := current_model(model.team, model.task)) == model:
        raise Refusal(f"{model.name} is in use already.")
    announce(model.team_id)
    return Promotion.objects.create(
        team=model.team,
        task=model.task,
        model=model,
        replaced=replaced,
        reason=reason,
        by=user,
        undoes=undoes,
    )


def last_promotion(team: Team, task: str) -> Promotion | None:
    """The one that rolling back would undo. Each roll-back goes one further into the past."""
    standing = Promotion.objects.filter(team=team, task=task, undoes=None, undone_by=None)
    return standing.first()


@transaction.atomic
def roll_back(team: Team, task: str, user: User) -> Promotion:
    if (last := last_promotion(team, task)) is None:
        raise Refusal("No model has been promoted for this task, so there is nothing to undo.")
    return promote(last.replaced, f"Rolled back from {last.model.name}", user, undoes=last)


@cache
def _stored_once(path: Path) -> tuple[str, str, ModelCard]:
    content = path.read_bytes()
    name = f"models/{(sha256 := hashlib.sha256(content).hexdigest())}"
    if not default_storage.exists(name) or default_storage.size(name) != len(content):
        name = default_storage.save(name, ContentFile(content))
    return name, sha256, read_card(path)
