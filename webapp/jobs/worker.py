"""Claims jobs, watches over their child processes, and revives what other workers left behind."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from queue import Empty, SimpleQueue
from typing import Any

import dramatiq
from django.db import DatabaseError, close_old_connections
from django.db.models.functions import Now
from dramatiq.brokers.stub import StubBroker

from webapp.core import news
from webapp.core.chores import repeating
from webapp.core.logs import log_failure
from webapp.jobs.child import DONE, Child, start_nursery
from webapp.jobs.kinds import JOB_KINDS, JOB_QUEUES
from webapp.jobs.models import QUEUED, Job, Worker, announce
from webapp.jobs.work import clean_up_after, clear_scratch

logger = logging.getLogger(__name__)
HEARTBEAT_S, STALE_S = 0.5, 6


class Lane:
    """One queue's threads and children. A broker each, so that no queue waits for another."""

    def __init__(self, queue: str, worker: Worker) -> None:
        self.queue, self.worker = queue, worker
        self.stopping = threading.Event()
        self.idle: SimpleQueue[Child] = SimpleQueue()
        self.busy: set[str] = set()
        self.sent: set[str] = set()
        # No middleware: retries and time limits are the row's business.
        broker = StubBroker(middleware=[])
        self.actor = dramatiq.actor(actor_name=queue, broker=broker)(self._on_message)
        self.threads = dramatiq.Worker(
            broker, worker_threads=JOB_QUEUES[queue].at_once, worker_timeout=200
        )
        broker.emit_after("process_boot")
        self.threads.start()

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
            if not self.stopping.is_set() and (job := Job.claim(job_id, self.worker.name)):
                self._run(job)
        except Exception as error:
            log_failure(logger, f"Job {job_id} will be taken up again", error)
        finally:
            close_old_connections()

    def _run(self, job: Job) -> None:
        child, reusable, started = None, False, time.monotonic()
        self.busy.add(str(job.pk))
        try:
            job.write(stage="Starting")
            child = self._live_child()
            reusable = self._watch(job, child) and JOB_QUEUES[self.queue].keeps_child
        except (EOFError, ConnectionError):
            job.crashed()
        finally:
            if child and reusable:
                self.idle.put(child)
            elif child:
                child.kill()
            self.busy.discard(str(job.pk))
        clean_up_after(job)
        announce(job.team_id, job)
        facts = {
            "job": job.pk,
            "kind": job.kind,
            "attempt": job.attempt,
            "state": Job.objects.filter(pk=job.pk).values_list("state", flat=True).first(),
            "seconds": round(time.monotonic() - started, 2),
        }
        logger.info("A job's attempt ended", extra={"facts": facts})
        # Without Redis, the child's own process has no worker to wake for the jobs that it queued.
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
    if queues:
        start_nursery(queues)
    worker = Worker.of_this_process(queues)
    lanes = {queue: Lane(queue, worker) for queue in queues}

    def wake(group: str, message: dict[str, Any], **_: Any) -> None:
        if group == QUEUED and (lane := lanes.get(message["queue"])):
            lane.wake(message["job"])

    def reap() -> None:
        ours = {job_id for lane in lanes.values() for job_id in [*lane.busy]}
        # By the database's clock, since hosts' clocks differ.
        silent = Job.objects.filter(
            state=Job.State.RUNNING, heartbeat_at__lt=Now() - timedelta(seconds=STALE_S)
        )
        for job in silent.exclude(pk__in=ours):
            # Its worker died, which is no fault of the job's, so this is not counted as a crash.
            if job.requeue("Starting again after an interruption"):
                clean_up_after(job)
        _wake_for_due_jobs()

    news.heard.connect(wake)
    try:
        with news.listening(), repeating({reap: 1, worker.report: 5, clear_scratch: 60}):
            yield
    finally:
        news.heard.disconnect(wake)
        with ThreadPoolExecutor(len(JOB_QUEUES)) as pool:
            list(pool.map(Lane.stop, lanes.values()))
        # In a thread, as this may be the server's event loop.
        (leaving := threading.Thread(target=_sign_off, args=[worker])).start()
        leaving.join(5)


def _sign_off(worker: Worker) -> None:
    with suppress(DatabaseError):
        Worker.objects.filter(pk=worker.pk).delete()
    close_old_connections()


def _wake_for_due_jobs() -> None:
    due = Job.objects.filter(state=Job.State.QUEUED, due_at__lte=Now())
    for job in due.order_by("due_at").only("kind"):
        if job.kind in JOB_KINDS:  # Else it is a later Viscera's, during an upgrade.
            news.heard.send(None, group=QUEUED, message=job.waking)
