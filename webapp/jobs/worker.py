"""Claims jobs, watches over their child processes, and revives what other workers left behind."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from queue import Empty, SimpleQueue
from typing import Any

import dramatiq
from django.conf import settings
from django.db import close_old_connections
from django.utils import timezone
from dramatiq.brokers.stub import StubBroker

from webapp.core.chores import repeating
from webapp.jobs.child import DONE, PREWARMED, Child
from webapp.jobs.models import Job, announce, job_queued
from webapp.jobs.work import clean_up_after

HEARTBEAT_S, STALE_S = 0.5, 6


class Lane:
    """One queue's threads and children. A broker each, so that no queue waits for another."""

    def __init__(self, queue: str) -> None:
        self.queue = queue
        self.stopping = threading.Event()
        self.idle: SimpleQueue[Child] = SimpleQueue()
        self.busy: set[str] = set()
        self.sent: set[str] = set()
        # No middleware: retries and time limits are the row's business.
        broker = StubBroker(middleware=[])
        self.actor = dramatiq.actor(actor_name=queue, broker=broker)(self._on_message)
        self.threads = dramatiq.Worker(
            broker, worker_threads=settings.JOB_QUEUES[queue].at_once, worker_timeout=200
        )
        broker.emit_after("process_boot")
        self.threads.start()
        if queue in PREWARMED:
            self.idle.put(Child(queue))

    def wake(self, job_id: str) -> None:
        if job_id not in self.sent:
            self.sent.add(job_id)
            self.actor.send(job_id)

    def stop(self) -> None:
        self.stopping.set()
        self.threads.stop(timeout=5000)
        while not self.idle.empty():
            self.idle.get().kill()

    def _on_message(self, job_id: str) -> None:
        """Raises nothing, because the broker would keep the failed message for ever."""
        self.sent.discard(job_id)
        try:
            if not self.stopping.is_set() and (job := Job.claim(job_id)):
                self._run(job)
        except Exception:
            dramatiq.get_logger(__name__).exception("Job %s will be taken up again", job_id)
        finally:
            close_old_connections()

    def _run(self, job: Job) -> None:
        child, reusable = self._live_child(), False
        self.busy.add(str(job.pk))
        try:
            job.write(stage="Starting")
            reusable = self._watch(job, child) and settings.JOB_QUEUES[self.queue].keeps_child
        except (EOFError, ConnectionError):
            job.crashed()
        finally:
            if reusable:
                self.idle.put(child)
            else:
                child.kill()
            self.busy.discard(str(job.pk))
        clean_up_after(job)
        announce(job.team_id, job)
        # The child's own process has no worker to wake for the jobs that it queued.
        _wake_for_due_jobs()

    def _live_child(self) -> Child:
        try:
            while not (child := self.idle.get_nowait()).process.is_alive():
                pass
        except Empty:
            return Child(self.queue)
        return child

    def _watch(self, job: Job, child: Child) -> bool:
        """Relay progress and keep the claim alive. False if the child has to be killed."""
        deadline = time.monotonic() + job.how.time_limit_s
        child.pipe.send(job)
        while True:
            message = child.pipe.recv() if child.pipe.poll(HEARTBEAT_S) else {}
            if message == DONE:
                job.fail("The job ended without a result.")  # Does nothing if it has one.
                return True
            if self.stopping.is_set():
                job.requeue("Waiting for the site to start again")
                return False
            if time.monotonic() > deadline:
                job.fail(f"The job was stopped after {job.how.time_limit_s / 60:.0f} minutes.")
                return False
            if not job.write(**message) and not job.ended_by_itself():
                return False


@contextmanager
def working(queues: Sequence[str]) -> Iterator[None]:
    """Run the jobs of `queues` until the block ends."""
    lanes = {queue: Lane(queue) for queue in queues}

    def wake(job: Job, **_: Any) -> None:
        if lane := lanes.get(job.how.queue):
            lane.wake(str(job.pk))

    def reap() -> None:
        now, ours = timezone.now(), {job_id for lane in lanes.values() for job_id in [*lane.busy]}
        silent = Job.objects.filter(
            state=Job.State.RUNNING, heartbeat_at__lt=now - timedelta(seconds=STALE_S)
        )
        for job in silent.exclude(pk__in=ours):
            # Its worker died, which is no fault of the job's, so this is not counted as a crash.
            if job.requeue("Starting again after an interruption"):
                clean_up_after(job)
        _wake_for_due_jobs()

    job_queued.connect(wake)
    try:
        with repeating({reap: 1}):
            yield
    finally:
        job_queued.disconnect(wake)
        for lane in lanes.values():
            lane.stopping.set()
        for lane in lanes.values():
            lane.stop()


def _wake_for_due_jobs() -> None:
    due = Job.objects.filter(state=Job.State.QUEUED, due_at__lte=timezone.now())
    for job in due.order_by("due_at"):
        job_queued.send(Job, job=job)
