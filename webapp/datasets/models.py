from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any, Self

from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils.crypto import salted_hmac

from inference.refusal import Refusal
from webapp.accounts.models import MemberQuerySet, Role, TeamRow, User
from webapp.core.storage import delete_on_commit
from webapp.jobs.models import Job, WorkedOn


def joined(tags: Iterable[str]) -> str:
    """Tags as they are stored, so that any database finds one by `contains=",tool,"`."""
    return "".join(f",{tag}" for tag in sorted(set(tags))) + ","


def parted(tags: str | None) -> list[str]:
    return [tag for tag in (tags or "").split(",") if tag]


def pseudonym(pk: object) -> str:
    """A patient's is the group of all items that derive from them."""
    return salted_hmac("dataset pseudonym", str(pk), algorithm="sha256").hexdigest()[:16]


class Dataset(WorkedOn):
    class Kind(models.TextChoices):
        IMAGES = "images"
        CLIPS = "clips"
        PAIRS = "pairs"
        VOLUMES = "volumes"

    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=10, choices=Kind)
    credit = models.TextField(blank=True, max_length=2000, help_text="For the cards of its models")
    licence = models.TextField(blank=True, max_length=2000)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    versions_made = models.PositiveIntegerField(default=0)
    """So that a deleted version's number is never given to another."""

    jobs = models.ManyToManyField(Job, related_name="datasets")

    objects = MemberQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["-created_at"]

    @property
    def latest(self) -> "Version | None":
        return self.versions.filter(draft="").first()

    def managed_by(self, user: User) -> bool:
        return self.created_by == user or self.team_id in user.team_ids(Role.ADMIN)


class Source(TeamRow):
    """One video, or one folder of stills, as it was imported or cropped."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="sources")
    name = models.TextField()
    origin = models.TextField()
    is_video = models.BooleanField(default=False)
    synthetic = models.BooleanField(default=False)
    suggested_crop = models.JSONField(null=True)
    packs = models.JSONField(default=list)
    draft = models.CharField(max_length=50, blank=True)
    """The attempt that is still writing it. A large import takes many transactions."""

    objects = MemberQuerySet.as_manager()  # type: ignore[misc]


class ItemQuerySet(models.QuerySet["Item"]):
    def visible_to(self, user: User) -> Self:
        return self.filter(source__team__in=user.team_ids(*Role.values), source__draft="")


class Item(models.Model):
    source = models.ForeignKey(Source, models.CASCADE, related_name="items")
    name = models.TextField()
    group = models.TextField()
    """Its patient or video."""

    digest = models.CharField(max_length=16)
    parts = models.JSONField()
    """A `packs.Part` for each of picture, thumbnail, reference, mask, clip, scan and labels."""

    time_s = models.FloatField(null=True)
    facts = models.JSONField(default=dict)
    """More cells for its row in an exported table."""

    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    sharpness = models.FloatField()
    likeness = models.BigIntegerField()
    duplicate = models.BooleanField(default=False)

    chances = models.JSONField(null=True)
    """A model's, for each tag. People's tags are never here."""

    suggested = models.TextField(blank=True)
    suggested_by = models.CharField(max_length=64, blank=True)
    embedding = models.BinaryField(null=True)

    objects = ItemQuerySet.as_manager()

    @property
    def main_part(self) -> str:
        return next(role for role in ("clip", "scan", "picture") if role in self.parts)

    @property
    def file_name(self) -> str:
        """Its name, with the ending of what is stored if that is another."""
        suffix, own = self.parts[self.main_part][3], PurePosixPath(self.name).suffix.lower()
        return self.name if own.replace("jpeg", "jpg") == suffix else self.name + suffix


class VersionQuerySet(MemberQuerySet["Version"]):
    def visible_to(self, user: User) -> Self:
        return super().visible_to(user).filter(draft="")


class Version(TeamRow):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField(null=True)
    draft = models.CharField(max_length=50, blank=True)
    parent_number = models.PositiveIntegerField(null=True)
    origin = models.TextField()
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    summary = models.JSONField(default=dict)
    report = models.JSONField(null=True)
    """From the campaign that made it: what was removed, and why."""

    objects = VersionQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint("dataset", "number", name="version_numbered_once")]

    @property
    def title(self) -> str:
        return f"{self.dataset.name}, version {self.number}"

    def require(self, *kinds: str, use: str) -> None:
        if self.dataset.kind not in kinds:
            raise Refusal(
                f"{self.dataset.name} holds {self.dataset.kind}. {use} needs {' or '.join(kinds)}."
            )


class Entry(models.Model):
    class By(models.TextChoices):
        NOBODY = ""
        PERSON = "person"
        MODEL = "model"
        TABLE = "table"

    version = models.ForeignKey(Version, models.CASCADE, related_name="entries", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="entries")
    split = models.CharField(max_length=10)
    tags = models.TextField(blank=True)
    labelled = models.TextField(blank=True)
    """The tags that were looked for, if not all."""

    tagged_by = models.CharField(max_length=10, choices=By, blank=True)
    removed = models.BooleanField(default=False)
    """By cleansing. It stays listed for the report, and to teach tag suggestions."""

    class Meta:
        constraints = [models.UniqueConstraint("version", "item", name="item_listed_once")]


@receiver(post_delete, sender=Source)
def _delete_packs(instance: Source, **_: Any) -> None:
    delete_on_commit(*instance.packs)


def clear_drafts() -> None:
    """What an import that was cancelled or cut off had written so far."""
    for rows in Version.objects, Source.objects:
        drafts = set(rows.exclude(draft="").values_list("draft", flat=True))
        running = Job.objects.running_attempts()
        rows.filter(draft__in=drafts - running).delete()
