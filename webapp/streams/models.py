import secrets
from datetime import timedelta
from typing import Self
from uuid import uuid4

from django.db import models, transaction
from django.db.models import Q
from django.utils import timezone

from webapp.accounts.models import (
    MemberQuerySet,
    Role,
    Team,
    TeamQuerySet,
    TeamRow,
    User,
    digest_of,
)
from webapp.jobs.models import Job
from webapp.studies.models import Series

CODE_LETTERS = "ACDEFHJKMNPRTWXY34679"
"""None can be taken for another when read out or seen through a visor."""

CODE_LASTS = timedelta(minutes=10)
ACCESS_LASTS = timedelta(hours=16)
SESSION_LASTS = timedelta(days=2)


class SessionQuerySet(MemberQuerySet["Session"]):
    def visible_to(self, user: User) -> Self:
        """A hologram is for the team's clinicians. A simulator is its host's alone."""
        clinical = Q(team__in=user.team_ids(Role.CLINICIAN))
        flight = Q(kind=Session.Kind.FLIGHT, host=user, series__isnull=False)
        allowed = clinical & (Q(kind=Session.Kind.HOLOGRAM) | flight) | Q(
            kind=Session.Kind.CAMERA, host=user
        )
        return super().visible_to(user).filter(allowed)


class Session(TeamRow):
    class Kind(models.TextChoices):
        HOLOGRAM = "hologram"
        FLIGHT = "flight"
        CAMERA = "camera"

    kind = models.CharField(max_length=10, choices=Kind, default=Kind.HOLOGRAM)
    host = models.ForeignKey(User, models.CASCADE, related_name="+")
    series = models.ForeignKey(Series, models.SET_NULL, null=True, related_name="+")
    scene = models.JSONField(default=dict)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    renderer_url = models.TextField(blank=True)
    """Where the job's child process listens, with the secret that lets the site in."""

    objects = SessionQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["-created_at"]

    @transaction.atomic
    def ensure_rendering(self) -> None:
        """Start its job unless one is active. The job ends when the last peer leaves."""
        self.refresh_from_db()
        if not (self.job and self.job.state in Job.ACTIVE):
            self.job, self.renderer_url = Job.enqueue("live", self.team, "Live session"), ""
            self.save(update_fields=["job", "renderer_url"])


class DeviceQuerySet(TeamQuerySet["Device"]):
    def unexpired(self) -> Self:
        return self.filter(expires_at__gt=timezone.now())


class Device(models.Model):
    """A headset's browser. Once approved, it may join its team's sessions and do nothing else."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    digest = models.CharField(max_length=64, unique=True)
    code = models.CharField(max_length=6, unique=True, null=True)  # noqa: DJ001
    name = models.CharField(max_length=60, blank=True)
    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="+")
    approved_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()

    objects = DeviceQuerySet.as_manager()

    @classmethod
    def begin_pairing(cls) -> tuple[Self, str]:
        """The device, and the secret that only its browser will hold."""
        secret = secrets.token_hex(24)
        code = "".join(secrets.choice(CODE_LETTERS) for _ in range(6))
        expires_at = timezone.now() + CODE_LASTS
        return cls.objects.create(
            digest=digest_of(secret), code=code, expires_at=expires_at
        ), secret

    @classmethod
    def holding(cls, secret: str) -> "Device | None":
        return cls.objects.unexpired().filter(digest=digest_of(secret)).first()

    @property
    def paired(self) -> bool:
        """It never has more access than whoever approved it still has."""
        sponsor = self.approved_by
        return bool(sponsor and self.team_id in sponsor.team_ids(Role.CLINICIAN))


def clear_expired() -> None:
    Device.objects.filter(expires_at__lte=timezone.now()).delete()
    old = Session.objects.filter(created_at__lt=timezone.now() - SESSION_LASTS)
    old.exclude(job__state__in=Job.ACTIVE).delete()
