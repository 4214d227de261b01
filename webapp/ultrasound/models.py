from typing import Any

from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver

from webapp.accounts.models import TeamRow, User
from webapp.core.storage import delete_on_commit
from webapp.jobs.models import Job
from webapp.studies.models import Instance, Segmentation, Series, Study


class Clip(TeamRow):
    """A still, a cine loop or a tracked sweep. Each reel is its frames as JPEG, end to end."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="clips")
    instances = models.ManyToManyField(Instance, related_name="+")
    key = models.CharField(max_length=64)
    """A digest of its files."""

    name = models.TextField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    frame_count = models.PositiveIntegerField()
    tracked_count = models.PositiveIntegerField(help_text="Frames with a valid pose")
    regions = models.JSONField()
    notes = models.JSONField()
    volume = models.ForeignKey(Series, models.SET_NULL, null=True, related_name="+")
    original = models.FileField(max_length=200)
    cleaned = models.FileField(max_length=200)
    timeline = models.FileField(max_length=200)
    """A `Timeline`, which is too long to load with every row."""

    class Meta:
        ordering = ["created_at"]
        constraints = [models.UniqueConstraint("study", "key", name="clip_stored_once")]

    @property
    def files(self) -> list[str]:
        return [str(self.original), str(self.cleaned), str(self.timeline)]

    @property
    def summary(self) -> str:
        if self.frame_count == 1:
            return "Still"
        kind = "Tracked sweep" if self.tracked_count else "Cine loop"
        return f"{kind}, {self.frame_count:,} frames"


class Placement(TeamRow):
    """One attempt to place a clip in a CT. It has a fit once its job has succeeded."""

    clip = models.ForeignKey(Clip, models.CASCADE, related_name="placements")
    segmentation = models.ForeignKey(Segmentation, models.CASCADE, related_name="+")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    landmarks = models.JSONField()
    fit = models.JSONField(null=True)
    overlays = models.FileField(blank=True, max_length=200)
    """A `Drawing`. A poor fit has none, and no slices."""

    slices = models.FileField(blank=True, max_length=200)

    class Meta:
        ordering = ["-created_at"]


@receiver(post_delete, sender=Clip)
def _delete_reels(instance: Clip, **_: Any) -> None:
    delete_on_commit(*instance.files)


@receiver(post_delete, sender=Placement)
def _delete_drawing(instance: Placement, **_: Any) -> None:
    delete_on_commit(str(instance.overlays), str(instance.slices))
