"""The process that does jobs' work. It stays warm between them, and can be killed at any time."""

import gc
import logging
import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Callable, Collection
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from typing import Any

from django.db import Error, connection
from django.utils.module_loading import import_string

from inference.refusal import Refusal
from webapp.core.outages import outage_in
from webapp.jobs.kinds import JOB_KINDS, JOB_QUEUES
from webapp.jobs.models import Job
from webapp.jobs.work import POSTPONEMENTS_S, ClaimLost, TryLater, Work

logger = logging.getLogger(__name__)
PROGRESS_INTERVAL_S = 0.2
DONE = "done"
OUTAGE_WAIT_S, MOST_OUTAGES = 5, 720


def start_nursery(queues: Collection[str]) -> None:
    """It imports what these queues need in the background. A child then starts in no time."""
    handlers = (kind.handler for kind in JOB_KINDS.values() if kind.queue in queues)
    modules = ["webapp.jobs.nursery", *(handler.rpartition(".")[0] for handler in handlers)]
    # Or it would import from the current folder first.
    os.environ.update(PYTHONSAFEPATH="1", PYTHONPATH=os.pathsep.join(sys.path))
    forkserver.set_forkserver_preload(modules)
    forkserver.ensure_running()


class Child:
    """The worker's handle on one such process."""

    def __init__(self, queue: str) -> None:
        """Waits for the nursery, if that is still importing."""
        context = multiprocessing.get_context("forkserver")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, queue), daemon=True)
        self.process.start()
        theirs.close()

    def kill(self) -> None:
        self.process.kill()
        self.process.join()


def _serve(pipe: "Connection[Any, Any]", queue: str) -> None:
    gc.freeze()  # So that collections leave the memory that all children share alone.
    gc.enable()
    os.nice(JOB_QUEUES[queue].niceness)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    while True:
        try:
            job = pipe.recv()
        except EOFError:
            return
        _do(job, import_string(job.how.handler), pipe)
        connection.close()
        pipe.send(DONE)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(job: Job, handler: Callable[[Work], None], pipe: "Connection[Any, Any]") -> None:
    sent_at, sent_stage = 0.0, ""

    def progress(fraction: float, stage: str) -> None:
        nonlocal sent_at, sent_stage
        # A stage that only counts on, such as a training step, is no new stage.
        if stage[:5] != sent_stage[:5] or time.monotonic() - sent_at > PROGRESS_INTERVAL_S:
            sent_at, sent_stage = time.monotonic(), stage
            pipe.send({"progress": fraction, "stage": stage})

    try:
        handler(Work(job, progress))
    except ClaimLost:
        pass
    except Exception as error:
        # If the database is away, the worker knows as well, and ends this process.
        while not _settled(job, error):
            time.sleep(1)


def _settled(job: Job, error: Exception) -> bool:
    try:
        connection.close()
        if (cause := outage_in(error)) and not isinstance(error, TryLater):
            if job.outages < MOST_OUTAGES:
                job.requeue(f"Waiting. {cause}", OUTAGE_WAIT_S, outages=job.outages + 1)
            else:
                job.fail(f"{cause} Try again once that is mended.")
        elif isinstance(error, TryLater) and job.postponements < len(POSTPONEMENTS_S):
            wait_s = POSTPONEMENTS_S[job.postponements]
            job.requeue(str(error), wait_s, postponements=job.postponements + 1)
        elif isinstance(error, Refusal | TryLater):
            job.fail(str(error))
        elif job.write():  # Otherwise it was cancelled, and its rows went while it read them.
            logger.error("Job %s failed", job.pk, exc_info=error)
            cause = str(error.strerror) if isinstance(error, OSError) else type(error).__name__
            job.fail(f"Viscera hit an error of its own ({cause}). The server's log says where.")
    except Error:
        return False
    return True
