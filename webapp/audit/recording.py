"""Writing the log. Any row that leads to a patient can be its subject."""

import time
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Model, QuerySet

from webapp.audit.models import Event, identifier_digest
from webapp.jobs.models import Job
from webapp.studies.models import Patient

SEEN_ONCE_IN_S = 600


class Actor(NamedTuple):
    username: str = ""
    device: str = ""
    address: str = ""


class Subject(NamedTuple):
    patient: UUID
    team: int
    identifier: str


@cache
def path_to_patient(model: type[Model]) -> str | None:
    """The shortest chain of foreign keys, as the start of a lookup."""
    if model is Job:
        return "studies__patient__"
    paths = [(model, "")]
    for reached, path in paths:
        if reached is Patient:
            return path
        for field in reached._meta.concrete_fields:
            target = field.related_model
            if isinstance(target, type) and all(target is not each for each, _ in paths):
                paths.append((target, f"{path}{field.name}__"))
    return None


def subjects_of(rows: QuerySet[Any]) -> list[Subject]:
    model: Any = rows.model
    if (path := path_to_patient(model)) is None:
        return []
    found = rows.order_by().values_list(f"{path}id", f"{path}team", f"{path}identifier").distinct()
    return [Subject(*each) for each in found if each[0]]


def record(actor: Actor, action: str, what: str, rows: QuerySet[Any]) -> None:
    write(actor, action, what, subjects_of(rows))


def write(actor: Actor, action: str, what: str, subjects: Iterable[Subject]) -> None:
    """Seeing is written once in ten minutes, as a page asks for the same things over and over."""
    seen = _seen(seeing_period()) if action == Event.Action.SAW else set()
    new = {key: each for each in subjects if (key := hash((actor, what, each.patient))) not in seen}
    Event.objects.bulk_create(
        Event(
            **actor._asdict(),
            team_id=each.team,
            action=action,
            what=what,
            patient=each.patient,
            identifier_digest=identifier_digest(each.identifier),
        )
        for each in new.values()
    )
    seen.update(new)


def seeing_period() -> float:
    return time.time() // SEEN_ONCE_IN_S


@lru_cache(1)
def _seen(period: float) -> set[int]:
    return set()
