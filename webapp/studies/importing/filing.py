"""Which patient and study a scan belongs to. In doubt, a new one: merging is for people to do."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from inference.volumes.scan import Details
from webapp.accounts.models import Team, digest_of
from webapp.studies.models import Patient, Study


@dataclass(frozen=True)
class Filed:
    """Where something in an upload has gone."""

    name: str
    study: Study
    named: bool = True
    """Whether it settles whose study that is. A video does not."""

    new: bool = True
    notes: list[str] = field(default_factory=list)


def study_for(details: Details, uid: str, team: Team, synthetic: bool) -> Study:
    """`uid` is the header's, or the stand-in for it."""
    key = digest_of("\0".join([uid, *details.person]))
    if study := Study.objects.filter(team=team, key=key).first():
        return study
    person_key = digest_of(identity) if (identity := details.lasting_identity) else ""
    known = Study.objects.filter(team=team, person_key=person_key).first() if person_key else None
    patient = known.patient if known else _new_patient(details, team)
    return Study.objects.create(
        team=team,
        patient=patient,
        uid=uid,
        key=key,
        person_key=person_key,
        date=_date(details.study_date),
        description=details.study_description,
        accession=details.accession,
        synthetic=synthetic,
    )


def _new_patient(details: Details, team: Team) -> Patient:
    return Patient.objects.create(
        team=team,
        identifier=details.patient_id[:200],
        name=details.patient_name.rstrip("^")[:400],
        birth_date=_date(details.birth_date),
        sex=details.sex if details.sex in {"F", "M", "O"} else "",
    )


def _date(text: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(text.replace(".", ""))
    return None
