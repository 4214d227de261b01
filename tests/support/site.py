"""A real `viscera serve`, as users run it."""

import itertools
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from botocore.exceptions import ClientError

from tests.support.client import Client
from tests.support.services import bucket_of
from tests.support.teams import copy_of_template, teams
from tests.support.waiting import eventually, free_port

VISCERA = str(Path(sys.executable).with_name("viscera"))


def viscera(*arguments, **options):
    return subprocess.run(
        [VISCERA, *map(str, arguments)], capture_output=True, text=True, **options
    )


class Site:
    def __init__(self, folder, *arguments, program=VISCERA, empty=False, **environment):
        """Unless it is `empty`, it begins with teams."""
        self.data, self.log, self.port = folder / "data", folder / "site.log", free_port()
        self.url, self.command = f"http://127.0.0.1:{self.port}", [program, "serve", *arguments]
        self.environment = {**os.environ, "VISCERA_DATA": str(self.data), **environment}
        self.hospital, self._teams = "DATABASE_URL" in environment, itertools.count()
        if self.hospital:
            self.environment.setdefault("VISCERA_URL", self.url)
        elif not empty:
            copy_of_template(self.data)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(60)

    def start(self):
        def starts():
            return self.log.read_text().count("Viscera is running")

        with self.log.open("a") as log:
            before = starts()
            self.process = subprocess.Popen(
                [*self.command, "--port", str(self.port)],
                env=self.environment,
                stdout=log,
                stderr=log,
                cwd=self.log.parent,
            )
        eventually(lambda: starts() > before or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()

    def crash_and_restart(self):
        children = self.children()
        self.process.kill()
        self.process.wait()
        eventually(lambda: not any(map(_alive, children)))
        self.start()

    def children(self):
        """Those that do jobs, which are the children of its nursery."""
        site = psutil.Process(self.process.pid)
        return list(filter(_alive, set(site.children(recursive=True)) - set(site.children())))

    def stored_files(self):
        """Each one's name, with a function that reads it."""
        if (place := self.environment.get("VISCERA_FILES", "")).startswith("s3://"):
            found = bucket_of(self.environment).objects.filter(Prefix=f"{place.split('/')[-1]}/")
            return {
                each.key.partition("/")[2]: lambda each=each: each.get()["Body"].read()
                for each in found
            }
        root = Path(place or self.data / "files")
        paths = [path for path in root.rglob("*") if path.is_file()]
        return {path.relative_to(root).as_posix(): path.read_bytes for path in paths}

    def holds(self, content, besides=()):
        """Whether a stored file has these bytes in it."""
        for name, read in self.stored_files().items():
            with suppress(FileNotFoundError, ClientError):  # It was deleted meanwhile.
                if name not in besides and content in read():
                    return True
        return False

    def sql(self, statement):
        """Straight to the database, past all of Viscera."""
        if self.hospital:
            import psycopg

            database = psycopg.connect(self.environment["DATABASE_URL"], autocommit=True)
        else:
            database = sqlite3.connect(self.data / "viscera.sqlite3", 60, isolation_level=None)
        with closing(database):
            done = database.execute(statement)
            return done.fetchall() if done.description else None

    def shell(self, script, **options):
        done = viscera("manage", "shell", "-v0", "-c", script, env=self.environment, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def new_team(self):
        pk, tokens = teams()[next(self._teams)]
        return {role: Client(self, pk, *token) for role, token in tokens.items()}


def _alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def faultless(site):
    with site:
        yield site
    log = site.log.read_text()
    assert "ERROR" not in log, log
    assert "Tester" not in log


@pytest.fixture(scope="session")
def embedded_site(tmp_path_factory, mailbox):
    with faultless(Site(tmp_path_factory.mktemp("site"), EMAIL_URL=mailbox.url)) as site:
        yield site


@pytest.fixture(scope="session")
def hospital_site(tmp_path_factory, mailbox, hospital):
    with faultless(
        Site(tmp_path_factory.mktemp("site"), EMAIL_URL=mailbox.url, **hospital.new_site())
    ) as site:
        yield site


@pytest.fixture(scope="module")
def mode():
    """The site's own tests run in both."""
    return "embedded"


@pytest.fixture(scope="module")
def in_mode(mode, request):
    """The environment for a site of a test's own."""
    return request.getfixturevalue("hospital").new_site if mode == "hospital" else dict


@pytest.fixture(scope="module")
def site(mode, request):
    return request.getfixturevalue(f"{mode}_site")


@pytest.fixture
def team(site):
    """A team of this test's own: a client for each role; "root", a superuser with them all;
    and "colleague", a second annotator."""
    return site.new_team()


@pytest.fixture
def clinician(team):
    return team["clinician"]
