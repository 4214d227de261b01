"""From stored uploads to an import job."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import PurePosixPath
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from inference.limits import MAX_BYTES, MAX_FILES
from inference.refusal import Refusal
from webapp.accounts.models import User
from webapp.jobs.models import Job
from webapp.uploads.models import Upload

KEPT_FOR = timedelta(days=14)
"""How long an unfinished upload, or a series with slices missing, waits for the rest."""


@transaction.atomic
def start_import(
    uploads: Sequence[Upload],
    user: User | None,
    sender: str = "",
    kind: str = "import",
    **more: Any,
) -> Job:
    """`uploads` are one team's, saved or not. `sender` names the machine, if one sent them."""
    first = PurePosixPath(uploads[0].name)
    title = first.name if len(uploads) == 1 else f"{len(uploads):,} files"
    if sender:
        title = f"{title} from {sender}"
    elif len(uploads) > 1 and len(first.parts) > 1:
        title = f"{first.parts[0]} ({title})"
    job = Job.enqueue(kind, uploads[0].team, title, user, sender=sender, **more)
    attach(uploads, job)
    return job


def attach(uploads: Sequence[Upload], job: Job) -> None:
    for upload in uploads:
        upload.job, upload.batch = job, ""
        upload.save()


def check_size(sizes: Sequence[int], most: int = MAX_FILES) -> None:
    if len(sizes) > most or sum(sizes) > MAX_BYTES:
        raise Refusal(f"An upload holds at most {most:,} files and {MAX_BYTES >> 30} GiB.")


def add_to_batch(upload: Upload, sender: str, study_uid: str, quiet_s: float) -> None:
    upload.batch = f"{sender}\n{study_uid}"
    upload.rested_at = timezone.now() + timedelta(seconds=quiet_s)
    upload.save()


def import_quiet_batches() -> None:
    batches = Upload.objects.filter(batch__gt="").values("team", "batch")
    for each in batches.annotate(last=Max("rested_at")).filter(last__lte=timezone.now()):
        with transaction.atomic():
            # Another host may have been quicker.
            if uploads := list(Upload.objects.filter(team=each["team"], batch=each["batch"])):
                start_import(uploads, None, sender=each["batch"].partition("\n")[0])


def clear_abandoned() -> None:
    """Uploads of failed jobs stay until someone dismisses the job."""
    Upload.objects.filter(job=None, batch="", created_at__lt=timezone.now() - KEPT_FOR).delete()
