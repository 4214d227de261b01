"""A real `viscera serve`, as users run it."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
import psutil
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

VISCERA = str(Path(sys.executable).with_name("viscera"))
PATIENCE_S = int(os.environ.get("VISCERA_TEST_PATIENCE_S", 180))
PASSWORD = "a long enough phrase"
MAKE_TEAMS = f"""
import json
from django.contrib.auth.hashers import make_password
from django.db import transaction
from webapp.accounts.models import *
password, teams = make_password({PASSWORD!r}), []
with transaction.atomic():
    for number in range(120):
        team, tokens = Team.objects.create(name=f"team{{number}}"), {{}}
        for role in *Role.values, "root", "colleague":
            user = User.objects.create(
                username=f"{{role}}{{number}}", password=password, is_superuser=role == "root"
            )
            user.join(team, {{"root": Role.values, "colleague": ["annotator"]}}.get(role, [role]))
            tokens[role] = [user.username, ApiToken.issue(user)]
        teams.append([team.pk, tokens])
print(json.dumps(teams))
"""


def viscera(*arguments, **options):
    return subprocess.run(
        [VISCERA, *map(str, arguments)], capture_output=True, text=True, **options
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(check, patience_s=PATIENCE_S):
    """The first true value of `check`. The patience only keeps a broken run from hanging."""
    deadline = time.monotonic() + patience_s
    while not (value := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return value


class Site:
    def __init__(self, folder, *arguments, program=VISCERA, **environment):
        self.data, self.log, self.port = folder / "data", folder / "site.log", free_port()
        self.url, self.command = f"http://127.0.0.1:{self.port}", [program, "serve", *arguments]
        self.environment = {**os.environ, "VISCERA_DATA": str(self.data), **environment}
        self._teams = None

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
        return [
            child
            for child in psutil.Process(self.process.pid).children()
            if _alive(child) and "spawn_main" in " ".join(child.cmdline())
        ]

    def stored_files(self):
        return {path for path in (self.data / "files").rglob("*") if path.is_file()}

    def new_team(self):
        if self._teams is None:
            made = viscera("manage", "shell", "-v0", "-c", MAKE_TEAMS, env=self.environment)
            assert made.returncode == 0, made.stderr
            self._teams = iter(json.loads(made.stdout))
        pk, tokens = next(self._teams)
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


def browser_like(site):
    client = httpx.Client(base_url=site.url, trust_env=False, timeout=60)
    client.headers["X-CSRFToken"] = client.get("/").cookies["csrftoken"]
    return client


def _ended(job):
    return job["state"] not in {"queued", "running"}


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site
    log = site.log.read_text()
    assert "ERROR" not in log, log
    assert "Tester" not in log


@pytest.fixture
def team(site):
    """A team of this test's own: a client for each role; "root", a superuser with them all;
    and "colleague", a second annotator."""
    return site.new_team()


@pytest.fixture
def clinician(team):
    return team["clinician"]
