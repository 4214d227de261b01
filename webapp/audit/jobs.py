"""What jobs do to patients' data is logged in the transaction that commits it."""

from typing import Any

from django.dispatch import receiver

from webapp.audit.models import Event
from webapp.audit.recording import Actor, record
from webapp.jobs.models import Job, job_committed
from webapp.studies.models import Series

LOGGED = {
    "import": (Event.Action.CHANGED, "import"),
    "sample": (Event.Action.CHANGED, "import"),
    "segment": (Event.Action.CHANGED, "segmentation by a model"),
    "deliver": (Event.Action.EXPORTED, "delivery"),
}


def actor_of(job: Job) -> Actor:
    machine = job.arguments.get("sender") or job.arguments.get("destination", "")
    return Actor(job.created_by.username if job.created_by else "", machine)


def record_export(job: Job, series: Series) -> None:
    rows = Series.objects.filter(pk=series.pk)
    record(actor_of(job), Event.Action.EXPORTED, "to a dataset, de-identified", rows)


@receiver(job_committed)
def _log(job: Job, **_: Any) -> None:
    if job.kind in LOGGED:
        record(actor_of(job), *LOGGED[job.kind], Job.objects.filter(pk=job.pk))
