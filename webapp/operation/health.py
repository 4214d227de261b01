"""How the services, queues and workers stand. Nothing here concerns a patient."""

import shutil
from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import connection
from django.db.models import Count, Min, Q
from django.db.models.functions import Now
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from pydantic import BaseModel

from webapp.core import news
from webapp.core.outages import Outage
from webapp.jobs.kinds import JOB_KINDS, JOB_QUEUES
from webapp.jobs.models import Job, Worker
from webapp.operation.identity import MARKER

SILENT_AFTER = timedelta(seconds=15)


class QueueState(BaseModel):
    name: str
    queued: int
    running: int
    failed: int
    """In the last day."""

    longest_wait_s: float
    workers: int


class WorkerState(BaseModel):
    name: str
    queues: list[str]
    gpu: str
    started_at: datetime
    alive: bool
    running: list[str]
    """The kinds of its jobs."""


def ready(request: HttpRequest) -> HttpResponse:
    """Without Redis the site still works, so that does not count."""
    _query()
    _find_files()
    return HttpResponse("ok", "text/plain")


def services_up() -> dict[str, bool]:
    probes: dict[str, Callable[[], object]] = {"database": _query, "files": _find_files}
    if settings.REDIS_URL:
        probes["redis"] = news.redis_client().ping
    return {name: _passes(probe) for name, probe in probes.items()}


def free_bytes() -> dict[str, int]:
    folders = {"data": settings.DATA}
    if isinstance(default_storage, FileSystemStorage) and default_storage.exists(MARKER):
        folders["files"] = Path(default_storage.location)
    return {name: shutil.disk_usage(folder).free for name, folder in folders.items()}


def workers() -> list[WorkerState]:
    running = list(Job.objects.filter(state=Job.State.RUNNING).values_list("worker", "kind"))
    rows = Worker.objects.annotate(alive=Q(seen_at__gt=Now() - SILENT_AFTER)).order_by("name")
    return [
        WorkerState(**row, running=[kind for name, kind in running if name == row["name"]])
        for row in rows.values()
    ]


def queues(known: list[WorkerState]) -> list[QueueState]:
    now, counts = timezone.now(), Counter[tuple[str, str]]()
    lately_failed = Q(state=Job.State.FAILED, created_at__gt=now - timedelta(days=1))
    jobs = Job.objects.filter(Q(state__in=Job.ACTIVE) | lately_failed, kind__in=JOB_KINDS)
    waits = dict.fromkeys(JOB_QUEUES, 0.0)
    for kind, state, count, due in jobs.values_list("kind", "state").annotate(
        Count("pk"), Min("due_at")
    ):
        counts[(queue := JOB_KINDS[kind].queue), state] += count
        if state == Job.State.QUEUED:
            waits[queue] = max(waits[queue], (now - due).total_seconds())
    return [
        QueueState(
            name=name,
            **{state: counts[name, state] for state in ("queued", "running", "failed")},
            longest_wait_s=wait_s,
            workers=sum(each.alive and name in each.queues for each in known),
        )
        for name, wait_s in waits.items()
    ]


def _query() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


def _find_files() -> None:
    if not default_storage.exists(MARKER):
        raise Outage("The site's files are missing. A share may not be mounted.")


def _passes(probe: Callable[[], object]) -> bool:
    try:
        probe()
    except Exception:
        return False
    return True
