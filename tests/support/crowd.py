"""Copies of a team's one study, under other names. Runs inside the site."""

from copy import copy
from uuid import uuid4

from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from webapp.accounts.models import ApiToken, User
from webapp.jobs.models import Job
from webapp.studies.models import Patient, Segmentation, Series, Study


def changed(row, **fields):
    twin = copy(row)
    for name, value in {"pk": uuid4(), **fields}.items():
        setattr(twin, name, value)
    return twin


def multiply(team, studies, people):
    """Tokens for that many new clinicians. The copies share the first's files."""
    version = Segmentation.objects.get(team=team)
    series, study = version.series, version.series.study
    jobs = list(study.jobs.all())
    for first in range(0, studies, 2000):
        rows = {
            kind: [] for kind in (Patient, Study, Series, Segmentation, Job, Study.jobs.through)
        }
        for number in range(first, min(first + 2000, studies)):
            name, identifier = f"Family{number % 5000}^Given{number % 997}", f"ID{number:06}"
            text, key = f"{name} {identifier} 1961-03-14".lower().replace("^", " "), uuid4().hex
            made = [
                patient := changed(
                    study.patient, name=name, identifier=identifier, search_text=text
                ),
                own := changed(
                    study,
                    patient=patient,
                    key=key,
                    search_text=f"{text} 2026-05-01 a{number} ct abdomen with contrast",
                ),
                scan := changed(series, study=own, key=key),
                changed(version, series=scan),
                *(own_jobs := [changed(job) for job in jobs]),
                *(Study.jobs.through(study=own, job=job) for job in own_jobs),
            ]
            for row in made:
                rows[type(row)].append(row)
        with transaction.atomic():
            for kind, own_rows in rows.items():
                kind.objects.bulk_create(own_rows)
    users = [User.objects.create(username=uuid4().hex) for _ in range(people)]
    for user in users:
        user.join(study.team, ["clinician"])
    return [ApiToken.issue(user) for user in users]


def queries_as_it_grows(team, paths):
    """For each path, how many queries it takes with one study, and with forty."""

    def count(path):
        (client := Client(SERVER_NAME="localhost")).force_login(
            user := User.objects.create(username=uuid4().hex)
        )
        user.join(Study.objects.filter(team=team)[0].team, ["clinician"])
        with CaptureQueriesContext(connection) as queries:
            assert client.post(path, {"text": ""}, "application/json").status_code == 200
        return len(queries)

    with transaction.atomic():
        few = list(map(count, paths))
        multiply(team, 39, 0)
        many = list(map(count, paths))
        transaction.set_rollback(True)
    return few, many
