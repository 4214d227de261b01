"""Clearing what crashes and time leave behind."""

import shutil
import subprocess
import sys
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS
from django.utils import timezone

from webapp.core.storage import delete_on_commit, stored_files
from webapp.jobs.models import Job
from webapp.operation.backups import AUTOMATIC
from webapp.operation.databases import snapshot
from webapp.operation.references import References

DAY = timedelta(days=1)
AUTOMATIC_BACKUPS_KEPT = 30 * DAY


def tidy_daily() -> None:
    """In a process of its own, as it reads the whole database."""
    if not (stamp := settings.DATA / "tidied").exists():
        stamp.touch()
    if _is_older(stamp, DAY):
        stamp.touch()
        command = [sys.executable, "-m", "webapp.cli.main", "tidy"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def orphans(age: timedelta = DAY) -> list[str]:
    """A young file may be on its way to a row, as may any of a running job's."""
    before = timezone.now() - age
    with snapshot():
        running = Job.objects.running_attempts()
        references = References(DEFAULT_DB_ALIAS)
    return [
        name
        for name, written in stored_files()
        if written < before and name.split("/")[0] not in running and not references.may_need(name)
    ]


def clear_leftovers() -> int:
    delete_on_commit(*(names := orphans()))
    call_command("clearsessions")
    for folder in Path(settings.FILES).glob("*-*"):
        if _is_older(folder, DAY):
            with suppress(OSError):
                folder.rmdir()
    # They hold patients who may since have been deleted.
    for backup in (settings.DATA / AUTOMATIC).glob("*"):
        if _is_older(backup, AUTOMATIC_BACKUPS_KEPT):
            shutil.rmtree(backup)
    return len(names)


def _is_older(path: Path, age: timedelta) -> bool:
    return time.time() - path.stat().st_mtime > age.total_seconds()
