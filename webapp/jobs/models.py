import os
import socket
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Self

from django.db import models, transaction
from django.db.models import F, Q
from django.db.models.functions import Now
from django.dispatch import Signal
from django.utils import timezone

from webapp.accounts.models import MemberQuerySet, Role, Team, TeamRow, User
from webapp.core.news import publish
from webapp.core.storage import delete_on_commit
from webapp.jobs.kinds import JOB_KINDS, JobKind

MAX_CRASHES = 3
QUEUED = "queued"
"""The news group on which workers hear of jobs."""

job_committed = Signal()
"""Sent inside the transaction that records the job's result."""

job_forgotten = Signal()


def announce(team_id: int, job: "Job | None" = None) -> None:
    """Tell a team's open pages that a job, or without one anything else, has changed."""
    message = {"type": "changed", "job": job and str(job.pk)}
    transaction.on_commit(lambda: publish(f"team.{team_id}", message))


class JobQuerySet(MemberQuerySet["Job"]):
    def visible_to(self, user: User) -> Self:
        def kinds(role: str | None) -> list[str]:
            return [name for name, kind in JOB_KINDS.items() if role in (kind.roles or [None])]

        allowed = Q(kind__in=kinds(None), created_by=user)
        for role in Role:
            allowed |= Q(kind__in=kinds(role), team__in=user.team_ids(role))
        return super().visible_to(user).filter(allowed, forgotten=False)

    def running_attempts(self) -> set[str]:
        return {job.attempt_name for job in self.filter(state=Job.State.RUNNING).only("attempt")}


class Job(TeamRow):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        SUCCEEDED = "succeeded"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)

    kind = models.CharField(max_length=20)
    title = models.TextField()
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    arguments = models.JSONField(default=dict)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0, help_text="From 0 to 1")
    stage = models.TextField(blank=True)
    error = models.TextField(blank=True)
    result = models.JSONField(default=dict)
    file = models.FileField(blank=True, max_length=200)
    """What the job made for its user to download."""

    attempt = models.PositiveIntegerField(default=0)
    """Counts claims. Only the holder of the latest may write."""

    committed_attempt = models.PositiveIntegerField(default=0)
    crashes = models.PositiveIntegerField(default=0)
    postponements = models.PositiveIntegerField(default=0)
    outages = models.PositiveIntegerField(default=0)
    worker = models.TextField(blank=True)
    due_at = models.DateTimeField(default=timezone.now)
    heartbeat_at = models.DateTimeField(null=True)
    forgotten = models.BooleanField(default=False)
    noteworthy = models.BooleanField(default=True)
    """False once it has succeeded, with nothing to read or download."""

    objects = JobQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["-created_at"]
        indexes = [
            models.Index(
                fields=["team", "created_at"],
                condition=Q(noteworthy=True, forgotten=False),
                name="noteworthy_jobs",
            )
        ]

    @property
    def how(self) -> JobKind:
        return JOB_KINDS[self.kind]

    @property
    def attempt_name(self) -> str:
        """Names the folders that this attempt writes to."""
        return f"{self.pk.hex}-{self.attempt}"

    @property
    def waking(self) -> dict[str, str]:
        return {"queue": self.how.queue, "job": str(self.pk)}

    @classmethod
    def enqueue(
        cls, kind: str, team: Team, title: str, user: User | None = None, **arguments: Any
    ) -> Self:
        job = cls.objects.create(
            kind=kind, team=team, title=title, created_by=user, arguments=arguments, due_at=Now()
        )
        job._wake_worker()
        return job

    @classmethod
    def claim(cls, pk: str, worker: str = "") -> Self | None:
        with transaction.atomic():
            claimed = cls.objects.filter(pk=pk, state=cls.State.QUEUED, due_at__lte=Now()).update(
                state=cls.State.RUNNING,
                attempt=F("attempt") + 1,
                heartbeat_at=Now(),
                progress=0,
                worker=worker,
            )
            return cls.objects.get(pk=pk) if claimed else None

    def write(self, **fields: Any) -> bool:
        """Change the row, if this attempt still holds its claim."""
        held = Job.objects.filter(pk=self.pk, attempt=self.attempt, state=self.State.RUNNING)
        written = bool(held.update(heartbeat_at=Now(), **fields))
        if written and fields:
            announce(self.team_id, self)
        return written

    def ended_by_itself(self) -> bool:
        """As against being cancelled, deleted or handed to another worker."""
        ended = [self.State.SUCCEEDED, self.State.FAILED]
        return Job.objects.filter(pk=self.pk, attempt=self.attempt, state__in=ended).exists()

    def fail(self, error: str) -> None:
        self.write(state=self.State.FAILED, error=error, stage="")

    def requeue(self, stage: str = "", after_s: float = 0, **fields: Any) -> bool:
        due_at = Now() + timedelta(seconds=after_s)
        return self.write(state=self.State.QUEUED, stage=stage, due_at=due_at, **fields)

    def crashed(self) -> None:
        if self.crashes + 1 < MAX_CRASHES:
            self.requeue("Starting again after a crash", crashes=self.crashes + 1)
        else:
            self.fail(
                f"The work crashed {MAX_CRASHES} times. A file may be damaged, or the server may "
                "be short of memory."
            )

    def cancel(self) -> bool:
        active = Job.objects.filter(pk=self.pk, state__in=self.ACTIVE)
        changed = active.update(state=self.State.CANCELLED, stage="")
        announce(self.team_id, self)
        return bool(changed)

    def retry(self) -> bool:
        """Run it again from the start, or now if it was put off."""
        ended = Q(state__in=[self.State.FAILED, self.State.CANCELLED])
        put_off = Q(state=self.State.QUEUED, due_at__gt=Now())
        changed = Job.objects.filter(ended | put_off, pk=self.pk).update(
            state=self.State.QUEUED,
            progress=0,
            error="",
            crashes=0,
            postponements=0,
            outages=0,
            due_at=Now(),
        )
        self._wake_worker()
        return bool(changed)

    def forget(self) -> None:
        """Stop it and wipe all that it knows. The row stays until its worker has cleaned up."""
        self.cancel()
        delete_on_commit(self.file.name or "")
        Job.objects.filter(pk=self.pk).update(
            forgotten=True, title="", arguments={}, error="", result={}, file=""
        )
        job_forgotten.send(Job, job=self)
        announce(self.team_id)

    def _wake_worker(self) -> None:
        announce(self.team_id, self)
        transaction.on_commit(lambda: publish(QUEUED, self.waking))


class WorkedOn(TeamRow):
    """Something that keeps a list of its `jobs`."""

    jobs: "models.ManyToManyField[Job, Any]"

    class Meta:
        abstract = True

    @transaction.atomic
    def start(self, kind: str, title: str, user: User | None = None, **arguments: Any) -> Job:
        job = Job.enqueue(kind, self.team, title, user, **arguments)
        self.jobs.add(job)
        return job


class Worker(models.Model):
    """A process that takes jobs, for admins to see."""

    name = models.TextField(primary_key=True)
    queues = models.JSONField()
    gpu = models.TextField(blank=True)
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()

    @classmethod
    def of_this_process(cls, queues: Sequence[str]) -> Self:
        name, gpu = f"{socket.gethostname()}:{os.getpid()}", os.getenv("CUDA_VISIBLE_DEVICES", "")
        return cls(name=name, queues=[*queues], gpu=gpu, started_at=timezone.now())

    def report(self) -> None:
        if self.queues:
            self.seen_at = Now()
            self.save()


def clear_old_jobs() -> None:
    """Downloads can be made again, so they are kept for a day."""
    old = Job.objects.filter(created_at__lt=timezone.now() - timedelta(days=1))
    for job in old.exclude(file=""):
        job.forget()
    old.filter(forgotten=True).delete()
    Worker.objects.filter(seen_at__lt=Now() - timedelta(hours=1)).delete()
