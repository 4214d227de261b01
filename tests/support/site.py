"""A real `viscera serve`, as users run it."""

import itertools
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.services import bucket_of
from tests.support.teams import PASSWORD, copy_of_template, teams
from tests.support.waiting import eventually, free_port

VISCERA = str(Path(sys.executable).with_name("viscera"))
_visitors = itertools.count()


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


class Client(httpx.Client):
    def __init__(self, site, team, username, token):
        self.site, self.team, self.username = site, team, username
        self.authorization = {"Authorization": f"Token {token}"}
        super().__init__(
            base_url=site.url,
            headers=self.authorization,
            timeout=120,
            verify=False,
            trust_env=False,
        )

    def read(self, path):
        return self.get(path).raise_for_status().json()

    def all(self, kind):
        found = self.read(f"/api/{kind}/")
        return found if isinstance(found, list) else found["results"]

    def make(self, path, **values):
        response = self.post(path, json=values)
        assert response.is_success, response.text
        return response.content and response.json()

    def succeeded(self, job_id):
        job = self.finished(job_id)
        assert job["state"] == "succeeded", job["error"]
        return job["result"]

    def submit(self, content, name="scan.zip"):
        return self.start("/api/scans/", files={"file": (name, content)})

    def start(self, path, **request):
        response = self.post(path, **request)
        assert response.status_code == 202, response.text
        return response.json()["job"]

    def job(self, job_id):
        return self.read(f"/api/jobs/{job_id}/")

    def finished(self, job_id):
        return eventually(lambda: _ended(job := self.job(job_id)) and job)

    def settle(self):
        eventually(lambda: all(map(_ended, self.all("jobs"))))

    def upload(self, content, name="scan.zip"):
        """The import job, once all that follows from it has ended too."""
        job = self.finished(self.submit(content, name))
        self.settle()
        return job

    def download(self, job_id):
        self.succeeded(job_id)
        return self.get(self.job(job_id)["file_url"]).raise_for_status().content

    def cookie(self):
        """For a browser, of a session that has signed in."""
        browser = browser_like(self.site)
        browser.post("/api/sign-in/", json={"username": self.username, "password": PASSWORD})
        return {"name": "sessionid", "value": browser.cookies["sessionid"], "url": self.site.url}

    def socket(self, path, **options):
        url = f"ws://127.0.0.1:{self.site.port}{path}"
        return connect(
            url,
            additional_headers=self.authorization,
            proxy=None,
            max_size=None,
            legacy=True,
            **options,
        )


def socket_status(client, path, **options):
    try:
        with client.socket(path, **options):
            return 101
    except InvalidStatus as refusal:
        return refusal.response.status_code


def from_a_new_desk():
    """As a proxy would say it. Otherwise all tests would share one limit on signing in."""
    return {"X-Forwarded-For": f"2001:db8::{next(_visitors):x}"}


def browser_like(site):
    client = httpx.Client(base_url=site.url, headers=from_a_new_desk(), trust_env=False, timeout=60)
    client.headers["X-CSRFToken"] = client.get("/").cookies["csrftoken"]
    return client


def _ended(job):
    return job["state"] not in {"queued", "running"}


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
