from django.db import models

from webapp.accounts.models import TeamRow, User
from webapp.studies.models import Segmentation, Series

MOST_MEASUREMENTS = MOST_PLANS = 200


class Draft(TeamRow):
    """One person's unsaved edits to one version. Nobody else sees them."""

    segmentation = models.ForeignKey(Segmentation, models.CASCADE, related_name="drafts")
    author = models.ForeignKey(User, models.CASCADE, related_name="+")
    edits = models.JSONField(default=list)
    revision = models.PositiveIntegerField(default=0)
    """Counts writes, so that one window cannot overwrite another's."""

    class Meta:
        ordering = ["-created_at"]
        constraints = [models.UniqueConstraint("segmentation", "author", name="one_draft_each")]


class Measurement(TeamRow):
    """A ruler, or the oval in a box, drawn on one slice."""

    class Shape(models.TextChoices):
        RULER = "ruler"
        OVAL = "oval"

    class Plane(models.TextChoices):
        AXIAL = "axial"
        CORONAL = "coronal"
        SAGITTAL = "sagittal"

    series = models.ForeignKey(Series, models.CASCADE, related_name="measurements")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    shape = models.CharField(max_length=10, choices=Shape)
    plane = models.CharField(max_length=10, choices=Plane)
    start_ras_mm = models.JSONField()
    end_ras_mm = models.JSONField()

    class Meta:
        ordering = ["created_at"]


class Plan(TeamRow):
    """A resection planned on one version. It never changes."""

    segmentation = models.ForeignKey(Segmentation, models.CASCADE, related_name="plans")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    cuts = models.JSONField()
    resection = models.JSONField()

    class Meta:
        ordering = ["-created_at"]


def standing_plan(segmentation: Segmentation) -> Plan | None:
    """The one that reports and headsets show."""
    return segmentation.plans.first()
