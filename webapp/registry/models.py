from typing import Any

from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver

from inference.models.card import ModelCard
from inference.tasks import registry_of
from webapp.accounts.models import MemberQuerySet, TeamRow, User
from webapp.core.storage import delete_on_commit


class StoredModel(TeamRow):
    """It never changes. A result names it by its SHA-256."""

    task = models.CharField(max_length=40)
    """Whose work it does. Its card names the task that trained it, which may stand in for this."""

    name = models.TextField()
    origin = models.TextField()
    bundled = models.BooleanField(default=False)
    """Its file is shared by all teams, and stays when a later Viscera brings another."""

    file = models.FileField(max_length=200)
    sha256 = models.CharField(max_length=64)
    card = models.JSONField()
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    objects = MemberQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["-created_at"]
        constraints = [models.UniqueConstraint("team", "sha256", name="model_stored_once")]

    @staticmethod
    def fields_of(card: ModelCard) -> dict[str, Any]:
        shown = card.model_dump(mode="json", exclude={"trained_on"})
        return {"task": registry_of(card.task), "name": card.name, "card": shown}

    def lineage(self) -> list["StoredModel"]:
        """Those of its ancestors that the team has, oldest first."""
        ancestors = [run.get("started_from") for run in self.card["runs"]]
        found = StoredModel.objects.filter(team=self.team_id, sha256__in=ancestors)
        return sorted(found, key=lambda model: ancestors.index(model.sha256))


class Promotion(TeamRow):
    """A log that only grows. A task's newest row names its current model."""

    task = models.CharField(max_length=40)
    model = models.ForeignKey(StoredModel, models.RESTRICT, related_name="promotions")
    replaced = models.ForeignKey(StoredModel, models.RESTRICT, related_name="+")
    undoes = models.OneToOneField("self", models.CASCADE, null=True, related_name="undone_by")
    reason = models.TextField()
    by = models.ForeignKey(User, models.PROTECT, related_name="+")

    objects = MemberQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["-created_at"]


@receiver(post_delete, sender=StoredModel)
def _delete_file(instance: StoredModel, **_: Any) -> None:
    if not instance.bundled:
        delete_on_commit(str(instance.file.name))
