from typing import Any

from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver

from webapp.accounts.models import AdminQuerySet, TeamRow, User
from webapp.core.storage import delete_on_commit
from webapp.jobs.models import Job
from webapp.registry.models import StoredModel


class OnData(TeamRow):
    """Work on dataset versions, done by one job."""

    inputs = models.JSONField()
    """For each of the task's folders, the ids of its versions."""

    data = models.TextField()
    """The same in words, which outlast the datasets."""

    job = models.OneToOneField(Job, models.CASCADE, related_name="+")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    objects = AdminQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        abstract = True
        ordering = ["-created_at"]

    def stored_files(self) -> list[str]:
        raise NotImplementedError


class Run(OnData):
    name = models.CharField(max_length=100)
    task = models.CharField(max_length=40)
    preset = models.CharField(max_length=40)
    settings = models.JSONField()
    start = models.ForeignKey(StoredModel, models.SET_NULL, null=True, related_name="+")
    paused = models.BooleanField(default=False)
    history = models.JSONField(null=True)
    picture = models.BinaryField(null=True)
    checkpoint = models.FileField(blank=True, max_length=200)
    model = models.ForeignKey(StoredModel, models.SET_NULL, null=True, related_name="+")

    def stored_files(self) -> list[str]:
        return [self.checkpoint.name or ""]


class Score(OnData):
    """One model on one frozen test split."""

    model = models.ForeignKey(StoredModel, models.CASCADE, related_name="scores")
    headline = models.JSONField(null=True)
    tables = models.JSONField(default=list)
    cases = models.JSONField(default=list)
    packs = models.JSONField(default=list)

    def stored_files(self) -> list[str]:
        return list(self.packs)


class Experiment(OnData):
    name = models.CharField(max_length=40)
    minutes = models.FloatField()
    tables = models.JSONField(default=list)
    notes = models.JSONField(default=list)
    sheet = models.FileField(blank=True, max_length=200)

    def stored_files(self) -> list[str]:
        return [self.sheet.name or ""]


@receiver(post_delete, sender=Run)
@receiver(post_delete, sender=Score)
@receiver(post_delete, sender=Experiment)
def _clear_up(instance: OnData, **_: Any) -> None:
    delete_on_commit(*instance.stored_files())
    for job in Job.objects.filter(pk=instance.job_id):
        job.forget()
