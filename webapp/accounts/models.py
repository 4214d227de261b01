import hashlib
import secrets
from typing import Self, TypeVar
from uuid import uuid4

from django.contrib.auth.models import AbstractUser
from django.db import models


class Role(models.TextChoices):
    CLINICIAN = "clinician"
    ANNOTATOR = "annotator"
    ADMIN = "admin"


class Team(models.Model):
    name = models.CharField(max_length=100, unique=True)

    def __str__(self) -> str:
        return self.name


class User(AbstractUser):
    def teams_as(self, *roles: str) -> models.QuerySet[Team]:
        """Where this user holds any of `roles`. Being a superuser opens no patient's data."""
        held = Membership.objects.filter(user=self, user__is_active=True, role__in=roles)
        return Team.objects.filter(pk__in=held.values("team"))

    def administered_teams(self) -> models.QuerySet[Team]:
        return Team.objects.all() if self.is_superuser else self.teams_as(Role.ADMIN)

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
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Token of {self.user}, made {self.created_at:%Y-%m-%d}"

    @classmethod
    def issue(cls, user: User) -> str:
        """The token itself, which is never stored."""
        secret = secrets.token_hex(24)
        cls.objects.create(user=user, digest=digest_of(secret))
        return secret


Row = TypeVar("Row", bound=models.Model)


class TeamQuerySet(models.QuerySet[Row]):
    """The one place that says who may see a row. All ways in go through `visible_to`."""

    roles: tuple[str, ...] = (Role.CLINICIAN,)

    def visible_to(self, user: User) -> Self:
        return self.filter(team__in=user.teams_as(*self.roles))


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
