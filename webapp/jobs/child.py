"""The process that does jobs' work. It stays warm between them, and can be killed at any time."""

import logging
import multiprocessing
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

import django

from inference.refusal import Refusal

logger = logging.getLogger(__name__)
PROGRESS_INTERVAL_S = 0.2
DONE = "done"
PREWARMED = ("import", "inference")


class Child:
    """The worker's handle on one such process."""

    def __init__(self, queue: str) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, queue), daemon=True)
        self.process.start()
        theirs.close()

    def kill(self) -> None:
        self.process.kill()
        self.process.join()


def _serve(pipe: "Connection[Any, Any]", queue: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    warnings.simplefilter("ignore")  # Libraries' warnings quote the data that caused them.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    django.setup()
    from django.conf import settings
    from django.utils.module_loading import import_string

    kinds = {name: kind for name, kind in settings.JOB_KINDS.items() if kind.queue == queue}
    if hasattr(os, "nice"):
        os.nice(settings.JOB_QUEUES[queue].niceness)
    for kind in kinds.values() if queue in PREWARMED else ():
        import_string(kind.handler)
    while True:
        try:
            job = pipe.recv()
        except EOFError:
            return
        _do(job, import_string(job.how.handler), pipe)
        pipe.send(DONE)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(job: Any, handler: Callable[[Any], None], pipe: "Connection[Any, Any]") -> None:
    from webapp.jobs.work import POSTPONEMENTS_S, ClaimLost, TryLater, Work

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
    except Refusal as refusal:
        job.fail(str(refusal))
    except TryLater as reason:
        if job.postponements == len(POSTPONEMENTS_S):
            job.fail(str(reason))
        else:
            wait_s = POSTPONEMENTS_S[job.postponements]
            job.requeue(str(reason), wait_s, postponements=job.postponements + 1)
    except Exception as error:
        logger.exception("Job %s failed", job.pk)
        cause = error.strerror if isinstance(error, OSError) else type(error).__name__
        job.fail(f"Viscera hit an error of its own ({cause}). The server's log says where.")
