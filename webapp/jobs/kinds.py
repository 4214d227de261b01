"""Every kind of job, and the queues that they wait in."""

import math
from dataclasses import dataclass

EVERYONE = "clinician", "annotator", "admin"


@dataclass(frozen=True)
class JobKind:
    queue: str
    handler: str
    """The dotted name of a function that takes a `Work`. The web process never imports it."""

    roles: tuple[str, ...] = ("clinician",)
    """Who in the team sees it. With none, only whoever started it."""

    time_limit_s: float = 2 * 3600
    part_of: str = ""
    """What would be lost with the job, which is therefore deleted only with that."""


@dataclass(frozen=True)
class Queue:
    at_once: int = 1
    """Jobs that one worker runs at a time."""

    niceness: int = 10
    keeps_child: bool = True
    """Warm for the next job. Otherwise it ends with each, to free all memory."""


DAY_S = 24 * 3600
JOB_KINDS = {
    "import": JobKind("import", "webapp.studies.importing.job.run"),
    "sample": JobKind("import", "webapp.studies.importing.job.run_sample"),
    "labels": JobKind("import", "webapp.studies.importing.labels.run"),
    "segment": JobKind("inference", "webapp.studies.segmenting.run"),
    "place": JobKind("inference", "webapp.ultrasound.placing.run"),
    "export": JobKind("export", "webapp.studies.exporting.run"),
    "deidentify": JobKind("export", "webapp.studies.exporting.run_deidentified"),
    "correct": JobKind("reading", "webapp.reading.correcting.run"),
    "report": JobKind("reading", "webapp.reading.reporting.run"),
    "publish": JobKind("export", "webapp.exchange.publishing.run"),
    "deliver": JobKind("delivery", "webapp.exchange.delivering.run"),
    "live": JobKind("live", "webapp.streams.hosting.run", time_limit_s=DAY_S),
    "approved": JobKind("datasets", "webapp.datasets.importing.run_approved", time_limit_s=DAY_S),
    "withdraw": JobKind("datasets", "webapp.withdrawal.withdrawing.run", time_limit_s=DAY_S),
    "flight": JobKind("datasets", "webapp.datasets.generating.run_flight"),
    **{
        name: JobKind(queue, f"webapp.{handler}", EVERYONE, DAY_S)
        for name, queue, handler in [
            ("dataset", "datasets", "datasets.importing.run"),
            ("tags", "datasets", "datasets.editing.run_tags"),
            ("crop", "datasets", "datasets.editing.run_crop"),
            ("sample-frames", "datasets", "datasets.generating.run_sample"),
            ("smoke", "datasets", "datasets.generating.run_smoke"),
            ("dataset-export", "datasets", "datasets.exporting.run"),
            ("campaign", "datasets", "campaigns.preparing.run"),
            ("cleansed", "datasets", "campaigns.preparing.run_publishing"),
            ("for-rating", "datasets", "studio.for_rating.run"),
            ("suggest", "assistance", "datasets.suggesting.run"),
            ("learn", "assistance", "campaigns.learning.run"),
        ]
    },
    "convert": JobKind("conversion", "webapp.studio.converting.run", (), 7 * DAY_S),
    "adopt": JobKind("scoring", "webapp.training.scoring.run_adoption", ("admin",)),
    "score": JobKind("scoring", "webapp.training.scoring.run", ("admin",), DAY_S, "score"),
    "train": JobKind("training", "webapp.training.running.run", ("admin",), math.inf, "run"),
    "experiment": JobKind(
        "training", "webapp.training.scoring.run_experiment", ("admin",), math.inf, "experiment"
    ),
}
# The nicer a queue, the sooner it gives way: someone is watching a live session, and a clinician
# is waiting for a scan.
JOB_QUEUES = {
    "live": Queue(at_once=4, niceness=0, keeps_child=False),
    **dict.fromkeys(["import", "inference", "reading", "export", "delivery"], Queue()),
    **dict.fromkeys(["datasets", "assistance", "conversion", "scoring"], Queue(niceness=15)),
    "training": Queue(niceness=19, keeps_child=False),
}
