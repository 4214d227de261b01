from typing import Any, Self

from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver

from webapp.accounts.models import MemberQuerySet, TeamRow, User
from webapp.core.storage import delete_on_commit
from webapp.jobs.models import Job, job_forgotten
from webapp.registry.models import StoredModel
from webapp.studies.models import Series

FILTER_TASKS = "desmoking", "translation", "video-translation"
DESPECKLE, DESPECKLING = "despeckle", "Ultrasound clean-up"
"""The one filter that needs no model: what stands for its id, and for its name."""


class ConversionQuerySet(MemberQuerySet["Conversion"]):
    def visible_to(self, user: User) -> Self:
        """Only its maker's: it may show a patient."""
        return super().visible_to(user).filter(created_by=user)


class Conversion(TeamRow):
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    name = models.TextField()
    model = models.ForeignKey(StoredModel, models.SET_NULL, null=True, related_name="+")
    model_name = models.TextField(blank=True)
    series = models.ForeignKey(Series, models.CASCADE, null=True, related_name="+")
    """That a flight was recorded in."""

    synthetic = models.BooleanField(default=False)
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    suffix = models.CharField(max_length=5, blank=True)
    source = models.FileField(blank=True, max_length=200)
    """A copy that browsers can show. A recording has none."""

    result = models.FileField(blank=True, max_length=200)

    objects = ConversionQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["-created_at"]


@receiver(post_delete, sender=Conversion)
def _clear_up(instance: Conversion, **_: Any) -> None:
    delete_on_commit(instance.source.name or "", instance.result.name or "")
    for job in (
        Job.objects.filter(pk=str(instance.job_id), forgotten=False) if instance.job_id else ()
    ):
        job.forget()


@receiver(job_forgotten)
def _drop_unfinished(job: Job, **_: Any) -> None:
    Conversion.objects.filter(job=job, suffix="").delete()
