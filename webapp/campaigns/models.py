import secrets
from typing import Self

from django.db import models
from django.db.models import Q

from inference.refusal import Refusal
from webapp.accounts.models import MemberQuerySet, Role, User
from webapp.datasets.models import Entry, Item, Version
from webapp.jobs.models import Job, WorkedOn

GOLD_FROM = Entry.By.PERSON, Entry.By.TABLE


class CampaignQuerySet(MemberQuerySet["Campaign"]):
    def visible_to(self, user: User) -> Self:
        """Its owner, the team's admins, and the annotators of a cleansing campaign."""
        annotating = Q(kind=Campaign.Kind.CLEANSING, team__in=user.team_ids(Role.ANNOTATOR))
        return (
            super()
            .visible_to(user)
            .filter(Q(owner=user) | Q(team__in=user.team_ids(Role.ADMIN)) | annotating)
        )


def new_secret() -> str:
    return secrets.token_hex(24)


class Campaign(WorkedOn):
    class Kind(models.TextChoices):
        CLEANSING = "cleansing"
        REALNESS = "realness"
        RELIABILITY = "reliability"
        SURVEY = "survey"

    class State(models.TextChoices):
        PREPARING = "preparing"
        OPEN = "open"
        CLOSED = "closed"

    kind = models.CharField(max_length=12, choices=Kind, default=Kind.CLEANSING)
    name = models.CharField(max_length=100)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.PREPARING)
    version = models.ForeignKey(Version, models.RESTRICT, related_name="+")
    jobs = models.ManyToManyField(Job, related_name="campaigns")
    batch_size = models.PositiveSmallIntegerField(default=24)
    """Frames leased at a time, or how many each rater rates."""

    tags = models.JSONField(default=list)
    overlap = models.FloatField(default=0.1, help_text="The share that goes blind to several")
    overlap_annotators = models.PositiveSmallIntegerField(default=2)
    suggestions = models.BooleanField(default=True)
    learnt_from = models.PositiveIntegerField(default=0)
    answered = models.PositiveIntegerField(default=0)
    published = models.ForeignKey(Version, models.SET_NULL, null=True, related_name="+")

    against = models.ForeignKey(Version, models.RESTRICT, null=True, related_name="+")
    """In a rating study, a second set that is mixed in, such as real frames."""

    groups = models.JSONField(default=list)
    link_secret = models.CharField(max_length=48, default=new_secret)
    link_expires_at = models.DateTimeField(null=True)

    objects = CampaignQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["-created_at"]

    @property
    def tag_names(self) -> list[str]:
        return [tag["name"] for tag in self.tags]

    def managed_by(self, user: User) -> bool:
        return self.owner == user or self.team_id in user.team_ids(Role.ADMIN)

    def require_open(self) -> None:
        """Call inside the transaction that writes, so that nothing slips in as it closes."""
        self.refresh_from_db(fields=["state"])
        if self.state != self.State.OPEN:
            raise Refusal(
                f"{self.name} is {'not ready yet' if self.state == 'preparing' else 'closed'}."
            )


class Frame(models.Model):
    """One item in one campaign."""

    class State(models.TextChoices):
        WAITING = "waiting"
        AGREED = "agreed"
        DISPUTED = "disputed"
        SETTLED = "settled"
        ACCEPTED = "accepted"
        """On the model's word."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="frames", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    wanted = models.PositiveSmallIntegerField(default=1)
    open = models.BooleanField(default=True)
    """Fewer people have it than are wanted."""

    rank = models.IntegerField(default=0)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    tags = models.TextField(blank=True)
    """People's verdict. The model's is apart, in `suggested` and `accepted`."""

    suggested = models.TextField(blank=True)
    chance_unfit = models.FloatField(null=True)
    accepted = models.TextField(blank=True)
    audit = models.BooleanField(default=False)
    gold = models.BooleanField(default=False)
    condition = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint("campaign", "item", name="frame_once")]
        indexes = [
            models.Index(
                fields=["campaign", "rank"], condition=Q(open=True), name="frames_to_lease"
            ),
            models.Index(fields=["campaign", "rank"], condition=Q(gold=True), name="gold_frames"),
            models.Index(fields=["campaign", "state"], name="frames_by_state"),
        ]


class Participant(models.Model):
    """An annotator, or a rater who came by the link and is known by a secret in their browser."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="participants")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    name = models.CharField(max_length=200)
    group = models.CharField(max_length=60, blank=True)
    digest = models.CharField(max_length=64, blank=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint("campaign", "user", name="participant_once")]


class Assignment(models.Model):
    """One person's lease on a frame, and then their answer. They never have two."""

    frame = models.ForeignKey(Frame, models.CASCADE, related_name="assignments", db_index=False)
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="assignments")
    expires_at = models.DateTimeField(null=True)
    """None once it is answered."""

    position = models.PositiveIntegerField(default=0)
    answered = models.BooleanField(default=False)
    withdrawn = models.BooleanField(default=False)
    """The owner reopened it. The answer is kept, and counts for nothing."""

    tags = models.TextField(blank=True)
    unsure = models.BooleanField(default=False)
    values = models.JSONField(default=dict)
    comment = models.TextField(blank=True)
    seconds = models.FloatField(default=0)
    sequence = models.BigIntegerField(default=0)
    """The client's count. An answer that comes late, or twice, never replaces a newer one."""

    class Meta:
        constraints = [models.UniqueConstraint("frame", "participant", name="assigned_once")]
        indexes = [
            models.Index(
                fields=["participant", "expires_at"],
                condition=Q(expires_at__isnull=False),
                name="leases",
            )
        ]
