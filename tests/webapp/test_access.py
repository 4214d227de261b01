import http.client
import re
import sqlite3

import pytest

from tests.support.client import browser_like, socket_status
from tests.support.site import Site, viscera
from tests.support.teams import PASSWORD


def test_a_socket_needs_a_user_and_the_sites_own_page(clinician):
    assert socket_status(clinician, "/ws/events/", origin=clinician.site.url) == 101
    assert socket_status(clinician, "/ws/events/", origin="http://127.0.0.1:1") == 403
    clinician.authorization = {}
    assert socket_status(clinician, "/ws/events/") == 401


def test_signing_in_needs_the_password_and_the_csrf_token(clinician):
    browser = browser_like(clinician.site)
    credentials = {"username": clinician.username, "password": PASSWORD}
    assert (
        browser.post("/api/sign-in/", json=credentials, headers={"X-CSRFToken": ""}).status_code
        == 403
    )
    assert browser.post("/api/sign-in/", json={**credentials, "password": "x"}).status_code == 400
    assert browser.post("/api/sign-in/", json=credentials).json()["teams"][0]["roles"] == [
        "clinician"
    ]
    assert browser.post("/api/samples/").status_code == 403  # Signing in changed the token.
    assert browser.get("/admin/").status_code == 302


@pytest.mark.parametrize(
    ("signed_in", "size", "status"), [(False, 1 << 30, 401), (True, 1 << 40, 413)]
)
def test_a_large_body_is_refused_before_it_is_sent(signed_in, size, status, clinician):
    connection = http.client.HTTPConnection("127.0.0.1", clinician.site.port)
    headers = {"Content-Length": size, **(clinician.authorization if signed_in else {})}
    connection.request("POST", "/api/scans/", headers=headers)
    assert connection.getresponse().status == status


def test_links_work_once_and_no_secret_is_stored(tmp_path):
    with Site(tmp_path, "--queues", "", empty=True) as site:
        key = re.search(r"/setup#(\S+)", site.log.read_text())[1]
        first = {"key": key, "username": "first", "password": PASSWORD, "team": "Surgery"}

        def post(path, **values):
            return browser_like(site).post(path, json=values)

        assert post("/api/setup/", **{**first, "key": "guess"}).status_code == 400
        assert "too common" in post("/api/setup/", **{**first, "password": "password"}).text
        assert set(post("/api/setup/", **first).json()["teams"][0]["roles"]) == {
            "clinician",
            "annotator",
            "admin",
        }
        assert post("/api/setup/", **{**first, "username": "second"}).status_code == 400

        added = viscera(
            "add-user", "third", "--team", "New", "--role", "clinician", env=site.environment
        ).stdout
        token, key = added.splitlines()[-1], re.search(r"/password#(\S+)", added)[1]
        me = browser_like(site).get("/api/me/", headers={"Authorization": f"Token {token}"})
        assert me.json()["username"] == "third"
        assert [post("/api/password/", key=key, password=PASSWORD).status_code for _ in "12"] == [
            200,
            400,
        ]
        assert token not in "".join(sqlite3.connect(site.data / "viscera.sqlite3").iterdump())
        assert (site.data / "secret.key").stat().st_mode & 0o077 == 0
        assert (
            "Try another --port"
            in viscera("serve", "--port", site.port, env=site.environment).stderr
        )
