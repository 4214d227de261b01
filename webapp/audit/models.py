from typing import Self

from django.db import models
from django.db.models import Q
from django.utils.crypto import salted_hmac

from webapp.accounts.models import Role, Team, User


def identifier_digest(identifier: str) -> str:
    key = identifier.strip().casefold()
    return key and salted_hmac("audit", key, algorithm="sha256").hexdigest()[:16]


class EventQuerySet(models.QuerySet["Event"]):
    def visible_to(self, user: User) -> Self:
        clinical = Q(team__in=user.team_ids(Role.CLINICIAN))
        return self.filter(clinical | Q(team__in=user.administered_teams()))


class Event(models.Model):
    """It outlasts the user and the patient, and holds nothing that names the patient."""

    class Action(models.TextChoices):
        SAW = "saw"
        CHANGED = "changed"
        EXPORTED = "exported"
        DELETED = "deleted"

    at = models.DateTimeField(auto_now_add=True)
    team = models.ForeignKey(Team, models.PROTECT, related_name="+", db_index=False)
    username = models.TextField(blank=True, help_text="Empty for what the site did by itself")
    device = models.TextField(blank=True, help_text="A headset, a sender or a destination")
    address = models.TextField(blank=True)
    action = models.CharField(max_length=10, choices=Action)
    what = models.TextField()
    patient = models.UUIDField(db_index=True)
    identifier_digest = models.CharField(max_length=16, blank=True, db_index=True)
    """So that a patient can be looked up by their ID, even once they are deleted."""

    objects = EventQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
