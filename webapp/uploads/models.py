from pathlib import Path
from typing import Any, Self

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver

from inference.sources import Source
from webapp.accounts.models import MemberQuerySet, Team, TeamRow, User
from webapp.core.storage import delete_on_commit, local_file, store_in
from webapp.jobs.models import Job, job_forgotten


class Upload(TeamRow):
    """One file, stored in the parts that it came in, as object stores cannot append."""

    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    name = models.TextField()
    size = models.PositiveBigIntegerField()
    received = models.PositiveBigIntegerField(default=0)
    parts = models.JSONField(default=list)
    job = models.ForeignKey(Job, models.CASCADE, null=True, related_name="uploads")
    batch = models.TextField(blank=True, db_index=True)
    """Machines never say that they have finished: files of one batch are imported once it rests."""

    rested_at = models.DateTimeField(null=True)

    objects = MemberQuerySet.as_manager()  # type: ignore[misc]

    @classmethod
    def of(cls, file: "File[Any]", name: str, team: Team, **fields: Any) -> Self:
        """Store a whole file. The row is not yet saved."""
        part = store_in("uploads", file)
        size = default_storage.size(part)
        return cls(team=team, name=name, size=size, received=size, parts=[part], **fields)

    def source(self, scratch: Path) -> Source:
        return Source(self.name, local_file(self.parts, scratch))


@receiver(post_delete, sender=Upload)
def _delete_parts(instance: Upload, **_: Any) -> None:
    delete_on_commit(*instance.parts)


@receiver(job_forgotten)
def _delete_uploads(job: Job, **_: Any) -> None:
    job.uploads.all().delete()
