"""What a job's handler works with."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from inference.progress import Progress
from webapp.core.storage import delete_folder
from webapp.jobs.models import Job, job_committed

POSTPONEMENTS_S = (5, 30, 120, 600, 1800, *[3600] * 23)
"""About a day in all."""

REMARKS = {"notes", "left_out", "file_name"}


class ClaimLost(Exception):
    """The job was cancelled, deleted or given to another worker."""


class TryLater(Exception):
    """Something outside is down. The message says what."""


@dataclass(frozen=True)
class Work:
    job: Job
    progress: Progress

    @property
    def scratch(self) -> Path:
        """Emptied when the attempt ends, however it ends."""
        folder = settings.SCRATCH / self.job.attempt_name
        folder.mkdir(exist_ok=True)
        return folder

    def new_name(self) -> str:
        return f"{self.job.attempt_name}/{uuid4().hex}"

    def store(self, content: Path | bytes, name: str = "") -> str:
        """Save a file and return its name. It is deleted again unless the attempt commits."""
        name = name or self.new_name()
        if isinstance(content, bytes):
            return default_storage.save(name, ContentFile(content))
        with content.open("rb") as file:
            return default_storage.save(name, File(file))

    @contextmanager
    def commit(self, error: str = "", file: str = "") -> Iterator[dict[str, Any]]:
        """One transaction for the rows that the block writes and for the job's ending.

        The block fills in the job's result. With `error`, the job fails but its rows are kept.
        """
        result: dict[str, Any] = {}
        state = Job.State.FAILED if error else Job.State.SUCCEEDED
        with transaction.atomic():
            if not self.job.write(committed_attempt=self.job.attempt):
                raise ClaimLost
            yield result
            self.job.write(
                state=state,
                progress=1,
                stage="",
                error=error,
                result=result,
                file=file,
                noteworthy=bool(error or REMARKS & result.keys()),
            )
            job_committed.send(Job, job=self.job)


def clean_up_after(job: Job) -> None:
    """Call only once the attempt can no longer write."""
    shutil.rmtree(settings.SCRATCH / job.attempt_name, ignore_errors=True)
    if Job.objects.filter(pk=job.pk, committed_attempt__lt=job.attempt).exists():
        delete_folder(job.attempt_name)


def clear_scratch() -> None:
    """What a site that died left behind. It holds patients' files."""
    found = list(settings.SCRATCH.glob(f"{'?' * 32}-*"))
    running = Job.objects.running_attempts()
    for folder in found:
        if folder.name not in running:
            shutil.rmtree(folder, ignore_errors=True)
