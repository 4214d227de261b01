import hashlib
import secrets
from datetime import timedelta
from typing import Self, TypeVar
from uuid import uuid4

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone


class Role(models.TextChoices):
    CLINICIAN = "clinician"
    ANNOTATOR = "annotator"
    ADMIN = "admin"


class Team(models.Model):
    name = models.CharField(max_length=100, unique=True)

    def __str__(self) -> str:
        return self.name


class User(AbstractUser):
    provider_subject = models.TextField(null=True, unique=True, editable=False)  # noqa: DJ001
    """The OpenID provider's issuer, and its lasting name for this person."""

    def team_ids(self, *roles: str) -> models.QuerySet["Membership", int]:
        """Where this user holds any of `roles`. Being a superuser opens no patient's data."""
        held = Membership.objects.filter(user=self, role__in=roles if self.is_active else ())
        return held.values_list("team", flat=True)

    def teams_as(self, *roles: str) -> models.QuerySet[Team]:
        return Team.objects.filter(pk__in=self.team_ids(*roles))

    def administered_teams(self) -> models.QuerySet[Team]:
        return Team.objects.all() if self.is_superuser else self.teams_as(Role.ADMIN)

    def grantable_roles(self, team: Team) -> set[str]:
        """An admin who may not see the patients cannot let anyone else see them."""
        if not self.is_active or team not in self.administered_teams():
            return set()
        sees_patients = self.is_superuser or team.pk in self.team_ids(Role.CLINICIAN)
        return set(Role.values) - (set() if sees_patients else {Role.CLINICIAN})

    def join(self, team: Team, roles: list[Role]) -> None:
        for role in roles:
            Membership.objects.get_or_create(user=self, team=team, role=role)

    @property
    def display_name(self) -> str:
        return self.get_full_name() or self.username

    @property
    def dicom_name(self) -> str:
        return f"{self.last_name or self.username}^{self.first_name}".replace("\\", " ")[:64]


class Membership(models.Model):
    """One role of one user in one team."""

    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint("user", "team", "role", name="role_held_once")]

    def __str__(self) -> str:
        return f"{self.user}, {self.role} in {self.team}"


def digest_of(secret: str) -> str:
    """Tokens are long and random, so a fast hash protects them as well as a slow one."""
    return hashlib.sha256(secret.encode()).hexdigest()


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    name = models.CharField(max_length=100, blank=True, help_text="What it is for")
    created_at = models.DateTimeField(auto_now_add=True)
    used_on = models.DateField(null=True, editable=False)

    def __str__(self) -> str:
        return f"Token of {self.user}, made {self.created_at:%Y-%m-%d}"

    @classmethod
    def issue(cls, user: User, name: str = "") -> str:
        """The token itself, which is never stored."""
        secret = secrets.token_hex(24)
        cls.objects.create(user=user, name=name, digest=digest_of(secret))
        return secret


Row = TypeVar("Row", bound=models.Model)


class TeamQuerySet(models.QuerySet[Row]):
    """The one place that says who may see a row. All ways in go through `visible_to`."""

    roles: tuple[str, ...] = (Role.CLINICIAN,)

    def visible_to(self, user: User) -> Self:
        return self.filter(team__in=user.team_ids(*self.roles))


class MemberQuerySet(TeamQuerySet[Row]):
    """For rows that say nothing of patients."""

    roles = tuple(Role)


class AdminQuerySet(TeamQuerySet[Row]):
    roles = (Role.ADMIN,)


class TeamRow(models.Model):
    """Something of a team's. Its id is safe in a URL and cannot be guessed."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    team = models.ForeignKey(Team, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    objects = TeamQuerySet.as_manager()

    class Meta:
        abstract = True


class InvitationQuerySet(TeamQuerySet["Invitation"]):
    def unexpired(self) -> Self:
        return self.filter(created_at__gt=timezone.now() - timedelta(days=7))

    def visible_to(self, user: User) -> Self:
        return self.unexpired().filter(team__in=user.administered_teams())


class Invitation(TeamRow):
    digest = models.CharField(max_length=64, unique=True, editable=False)
    email = models.EmailField(blank=True)
    roles = models.JSONField()
    by = models.ForeignKey(User, models.CASCADE, related_name="+")

    objects = InvitationQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["-created_at"]

    @classmethod
    def holding(cls, secret: str) -> "Invitation | None":
        """It never grants more than its sender still may."""
        found = cls.objects.unexpired().filter(digest=digest_of(secret)).first()
        return found if found and {*found.roles} <= found.by.grantable_roles(found.team) else None

    def accept(self, user: User) -> None:
        user.join(self.team, self.roles)
        self.delete()
