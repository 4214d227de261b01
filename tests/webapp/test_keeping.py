"""Backups, upgrades and tidying."""

import json
import os
import sqlite3
import time
from contextlib import closing, suppress
from datetime import datetime

from tests.support.client import Client
from tests.support.site import Site, viscera
from tests.support.world import furnish

ITS_OWN = "jobs_worker", "core_installation", "django_migrations", "sqlite_"


def run(site, *command):
    done = viscera(*command, env=site.environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


def rows_in(path):
    """By SQLite itself. JSON is compared by its leaves, since PostgreSQL reorders keys
    and has no negative zero."""
    with closing(sqlite3.connect(path)) as database:
        names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            name: sorted(repr(sorted(zip(columns, map(parsed, row), strict=True))) for row in found)
            for (name,) in names
            if not name.startswith(ITS_OWN)
            for found in [database.execute(f"SELECT * FROM {name}")]
            for columns in [[each[0] for each in found.description]]
        }


def parsed(cell):
    if isinstance(cell, str) and cell[:1] in {"[", "{"}:
        return json.dumps(
            json.loads(cell, parse_int=float, parse_float=lambda text: float(text) + 0),
            sort_keys=True,
        )
    with suppress(TypeError, ValueError):
        return datetime.strptime(f"{cell}{'' if '.' in cell else '.0'}", "%Y-%m-%d %H:%M:%S.%f")
    return cell


def files_in(site):
    return {name: hash(read()) for name, read in site.stored_files().items() if "/" in name}


def test_a_running_site_moves_to_hospital_mode_and_back_with_every_row_and_file(
    hospital, small_abdomen, tmp_path_factory
):
    folder = tmp_path_factory.mktemp
    with Site(folder("first")) as first:
        team = first.new_team()
        ids = furnish(team, small_abdomen[0])
        run(first, "backup", backup := folder("backup"))
        rows, files = rows_in(first.data / "viscera.sqlite3"), files_in(first)
    assert sum(map(bool, rows.values())) > 35

    key = (first.data / "secret.key").read_text()
    environment = hospital.new_site(empty=True) | {"VISCERA_SECRET_KEY": key}
    with Site(folder("second"), "--queues", "", **environment) as second:
        damaged = backup / "files" / min(files)
        whole = damaged.read_bytes()
        damaged.write_bytes(whole[:-1])
        assert "missing or damaged" in viscera("restore", backup, env=second.environment).stderr
        damaged.write_bytes(whole)
        run(second, "restore", backup)
        assert "--replace" in viscera("restore", backup, env=second.environment).stderr
        assert files_in(second) == files
        run(second, "backup", again := folder("again"))
        (root := team["root"]).base_url = second.url
        assert root.get(f"/api/segmentations/{ids['segmentations']}/labels/").content
        root.put(
            f"/api/teams/{root.team}/members/{ids['member']}/", json={"roles": ["admin"]}
        ).raise_for_status()

    run(third := Site(folder("third"), empty=True), "restore", again)
    assert rows_in(third.data / "viscera.sqlite3") == rows
    assert files_in(third) == files
    assert (third.data / "secret.key").read_text() == key

    old = time.time() - 2 * 86400
    stray, young = (third.data / "files/uploads" / (digit * 32) for digit in "01")
    stray.write_text("left by a crash")
    for path in (third.data / "files").rglob("*"):
        os.utime(path, (old, old))
    young.write_text("on its way to a row")
    assert "cleared: 1" in run(third, "tidy")
    assert files_in(third).keys() == {*files, f"uploads/{young.name}"}


def test_what_is_deleted_during_a_backup_stays_until_it_ends(site):
    script = """
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from webapp.core.storage import delete_discarded, delete_on_commit
from webapp.operation.backups import holding_files
name = default_storage.save("uploads/held", ContentFile(b"a"))
with holding_files():
    delete_on_commit(name)
    print(default_storage.exists(name))
delete_discarded()
print(default_storage.exists(name))"""
    assert site.shell(script).split() == ["True", "False"]


FIRST_RELEASE = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
executor = MigrationExecutor(connection)
apps = "accounts", "jobs", "uploads", "studies", "exchange", "streams"
first = [(app, "0001_initial") for app in apps]
model = executor.migrate(first).apps.get_model
team = model("accounts.Team").objects.create(name="Surgery")
patient = model("studies.Patient").objects.create(team=team, search_text="tester old")
model("studies.Study").objects.create(team=team, patient=patient, search_text="liver")
for result in {}, {"notes": ["Read me"]}:
    model("jobs.Job").objects.create(team=team, kind="import", state="succeeded", result=result)
"""


def test_the_first_releases_database_is_backed_up_and_upgraded_and_a_later_one_refused(tmp_path):
    site = Site(tmp_path, "--queues", "", empty=True)
    site.shell(FIRST_RELEASE)
    before = rows_in(site.data / "viscera.sqlite3")
    with site:
        token = run(site, "add-user", "a", "--team", "Surgery", "--role", "clinician").split()[-1]
        clinician = Client(site, None, "a", token)
        assert clinician.make("/api/worklist/search/", text="Old liver")["count"] == 1
        assert clinician.read("/api/jobs/?noteworthy=true")["count"] == 1
    (kept,) = site.data.glob("backups/*-before-upgrade")
    assert rows_in(kept / "viscera.sqlite3") == before
    site.sql("INSERT INTO django_migrations VALUES (999, 'studies', '0999_later', '2030-01-01')")
    assert "a later Viscera" in viscera("tidy", env=site.environment).stderr
