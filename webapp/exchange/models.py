from typing import Any, Self

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import Q
from django.dispatch import receiver

from webapp.accounts.models import TeamQuerySet, TeamRow, User
from webapp.jobs.models import Job
from webapp.studies.models import Segmentation, result_issued

AE_TITLE = [RegexValidator(r"^[ -\[\]-~]*\Z", "Use ASCII letters and digits, without backslashes.")]
PORT = [MinValueValidator(1), MaxValueValidator(65535)]


class RouteQuerySet(TeamQuerySet[Any]):
    def visible_to(self, user: User) -> Self:
        return self.filter(team__in=user.administered_teams())


class Route(TeamRow):
    name = models.CharField(max_length=100)
    enabled = models.BooleanField(default=True)
    path = models.CharField(max_length=1000, blank=True)
    ae_title = models.CharField(max_length=16, blank=True, validators=AE_TITLE)

    objects = RouteQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        abstract = True
        ordering = ["created_at"]


class Inlet(Route):
    """A way in for one team's scans."""

    class Kind(models.TextChoices):
        FOLDER = "folder"
        DICOM = "dicom"

    kind = models.CharField(max_length=10, choices=Kind)
    address = models.GenericIPAddressField(null=True, blank=True, help_text="The sender's own")
    quiet_s = models.PositiveIntegerField(
        default=30,
        validators=[MinValueValidator(1), MaxValueValidator(3600)],
        help_text="A study counts as whole once it has not grown for this long",
    )
    problem = models.TextField(blank=True, editable=False)
    last_received_at = models.DateTimeField(null=True, editable=False)

    class Meta(Route.Meta):
        constraints = [
            models.UniqueConstraint(
                "ae_title", "address", condition=Q(kind="dicom"), name="sender_has_one_team"
            )
        ]


class TakenFile(models.Model):
    """A watched file that has been copied in, as it then was. Digests, as paths name patients."""

    inlet = models.ForeignKey(Inlet, models.CASCADE, related_name="taken")
    path_digest = models.CharField(max_length=64)
    signature = models.CharField(max_length=64)
    unit_digest = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint("inlet", "path_digest", name="file_taken_once")]


class Receiver(models.Model):
    """The site's own DICOM listener. There is one row."""

    enabled = models.BooleanField(default=False)
    ae_title = models.CharField(max_length=16, default="VISCERA", validators=AE_TITLE)
    address = models.GenericIPAddressField(default="127.0.0.1", help_text="To listen on")
    port = models.PositiveIntegerField(default=11112, validators=PORT)
    problem = models.TextField(blank=True, editable=False)

    @classmethod
    def get(cls) -> Self:
        return cls.objects.get_or_create(pk=1)[0]


class Destination(Route):
    """A way out for one team's results."""

    class Kind(models.TextChoices):
        FOLDER = "folder"
        DICOM = "dicom"
        EMAIL = "email"

    kind = models.CharField(max_length=10, choices=Kind)
    host = models.CharField(max_length=253, blank=True)
    port = models.PositiveIntegerField(null=True, blank=True, validators=PORT)
    email = models.EmailField(blank=True)
    approved_only = models.BooleanField(default=False)
    deliveries = models.ManyToManyField(Job, related_name="destinations", editable=False)

    def undelivered(self) -> models.QuerySet[Job]:
        return self.deliveries.filter(forgotten=False, state__in=[*Job.ACTIVE, Job.State.FAILED])


@receiver(result_issued)
def _publish(segmentation: Segmentation, approved: bool, **_: Any) -> None:
    series = segmentation.series
    wanted = Destination.objects.filter(team=series.team_id, enabled=True).exists()
    if wanted or series.instances.exclude(sop_uid="").exists():
        series.study.start(
            "publish", "Writing DICOM", None, segmentation=str(segmentation.pk), approved=approved
        )
