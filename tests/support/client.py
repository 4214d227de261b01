"""A script or a browser, talking to a running site."""

import itertools

import httpx
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.teams import PASSWORD
from tests.support.waiting import eventually

_visitors = itertools.count()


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
