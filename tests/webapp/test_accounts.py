import time

import pyotp
import pytest
from joserfc.jwk import RSAKey

from tests.support.client import browser_like
from tests.support.guest import closing_code
from tests.support.provider import CLIENT, SECRET, Provider
from tests.support.site import Site
from tests.support.teams import PASSWORD
from tests.support.waiting import eventually

OTHER_PASSWORD = "another long phrase"


def send(browser, path, **values):
    """As a page does: signing in changes the CSRF token."""
    return browser.post(path, json=values, headers={"X-CSRFToken": browser.cookies["csrftoken"]})


def sign_in(member, password=PASSWORD, **more):
    browser = browser_like(member.site)
    answer = send(browser, "/api/sign-in/", username=member.username, password=password, **more)
    return browser, answer.status_code


def invite(admin, *roles, **more):
    return admin.post("/api/invitations/", json={"team": admin.team, "roles": roles, **more})


def key_of(answer):
    return answer.json()["url"].partition("#")[2]


def member_path(admin, member):
    members = admin.read(path := f"/api/teams/{admin.team}/members/")
    return f"{path}{next(m['id'] for m in members if m['username'] == member.username)}/"


def enrol(browser):
    """An authenticator app of another make, and the recovery codes."""
    app = pyotp.parse_uri(send(browser, "/api/two-factor/begin/", password=PASSWORD).json()["url"])
    assert send(browser, "/api/two-factor/confirm/", code="12345").status_code == 400
    return app, send(browser, "/api/two-factor/confirm/", code=app.now()).json()["codes"]


def test_an_invitation_arrives_works_once_and_grants_no_more_than_its_sender_may(team, mailbox):
    admin, root, site = team["admin"], team["root"], team["admin"].site
    assert invite(admin, "clinician").status_code == 403
    assert invite(team["clinician"], "annotator").status_code == 403
    address = f"new{admin.team}@example.org"
    assert invite(admin, "annotator", email=address).json()["emailed"]
    new = {"key": mailbox.key_sent_to(address, "invitation"), "password": PASSWORD}

    def accept(name):
        return send(browser_like(site), "/api/entrance/newcomer/", username=name, **new)

    assert "taken" in accept(admin.username.upper()).text
    me = accept(f"new{admin.team}").json()
    assert (me["email"], me["teams"][0]["roles"]) == (address, ["annotator"])
    assert "has been used" in accept(f"second{admin.team}").text

    outsider, key = site.new_team()["clinician"], key_of(invite(admin, "admin"))
    outsider.make("/api/acceptance/", key=key_of(invite(root, "clinician")))
    assert len(outsider.read("/api/me/")["teams"]) == 2
    root.put(member_path(root, admin), json={"roles": ["annotator"]}).raise_for_status()
    assert outsider.post("/api/acceptance/", json={"key": key}).status_code == 400


def test_five_wrong_passwords_lock_a_name_from_every_address_until_an_admin_unlocks_it(team):
    admin, member = team["admin"], team["annotator"]
    assert [sign_in(member, "guess")[1] for _ in range(5)] == [400] * 5
    assert sign_in(member)[1] == 429
    members = admin.read(f"/api/teams/{admin.team}/members/")
    assert [each["username"] for each in members if each["locked"]] == [member.username]
    admin.make(f"{member_path(admin, member)}unlock/")
    assert sign_in(member)[1] == 200


def test_the_second_factor_is_needed_once_each_and_even_after_a_reset(team, mailbox):
    member, address = team["clinician"], f"own{team['clinician'].team}@example.org"
    browser, _ = sign_in(member)
    send(browser, "/api/me/", password=PASSWORD, email=address).raise_for_status()
    app, recovery = enrol(browser)
    following = app.at(time.time() + 30)
    assert [sign_in(member, code=code)[1] for code in ("", following, following)] == [428, 200, 400]

    stranger = browser_like(member.site)
    for name in address.upper(), "nobody":
        assert send(stranger, "/api/entrance/forgotten/", name=name).status_code == 204
    reset = {"key": mailbox.key_sent_to(address, "password"), "password": OTHER_PASSWORD}
    assert send(stranger, "/api/password/", **reset).status_code == 428
    assert browser.get("/api/me/").status_code == 200
    assert send(stranger, "/api/password/", **reset, code=recovery[0].upper()).status_code == 200
    assert browser.get("/api/me/").status_code == 401
    assert sign_in(member, OTHER_PASSWORD, code=recovery[0])[1] == 400

    team["root"].make(f"{member_path(team['root'], member)}recover/")
    assert sign_in(member, OTHER_PASSWORD)[1] == 200


def test_revoking_a_token_or_removing_a_person_closes_their_sockets(team):
    admin, clinician, annotator = team["admin"], team["clinician"], team["annotator"]
    assert annotator.post("/api/tokens/", json={}).status_code == 403
    browser, _ = sign_in(annotator)
    token = send(browser, "/api/tokens/", name="A script").json()["token"]
    annotator.authorization = {"Authorization": f"Token {token}"}
    session = clinician.make("/api/sessions/")["id"]
    with (
        annotator.socket("/ws/events/") as by_token,
        clinician.socket("/ws/events/") as news,
        clinician.socket(f"/ws/sessions/{session}/") as stream,
    ):
        newest = annotator.all("tokens")[0]
        assert newest["name"] == "A script" and newest["used_on"]  # noqa: PT018
        annotator.delete(f"/api/tokens/{newest['id']}/").raise_for_status()
        admin.put(member_path(admin, clinician), json={"roles": []}).raise_for_status()
        assert [closing_code(each) for each in (by_token, news, stream)] == [4401] * 3
    assert admin.put(member_path(admin, admin), json={"roles": []}).status_code == 400


@pytest.fixture(scope="module")
def provider():
    with Provider() as provider:
        yield provider
        provider.shutdown()


@pytest.fixture(scope="module")
def strict_site(tmp_path_factory, provider):
    environment = {
        "VISCERA_OIDC_URL": provider.url,
        "VISCERA_OIDC_ID": CLIENT,
        "VISCERA_OIDC_SECRET": SECRET,
        "VISCERA_REQUIRE_TWO_FACTOR": "true",
        "VISCERA_IDLE_MINUTES": "10",
    }
    with Site(tmp_path_factory.mktemp("strict"), "--queues", "", **environment) as site:
        yield site


def test_the_provider_lets_in_only_the_invited_and_the_linked(strict_site, provider):
    team = strict_site.new_team()

    def come_back(browser, departure, subject, **changes):
        assert browser.get(
            provider.sign_in(departure.json()["url"], subject, **changes)
        ).is_redirect
        return browser.get("/api/me/").json().get("username")

    def visit(subject, invitation="", **changes):
        browser = browser_like(strict_site)
        departure = send(browser, "/api/entrance/provider/", invitation=invitation)
        return come_back(browser, departure, subject, **changes)

    taken = team["root"].username
    assert visit(taken) is None
    assert visit(taken, key_of(invite(team["admin"], "annotator"))) == visit(taken) == f"{taken}2"
    forgeries = {"state": "a", "nonce": "a", "aud": "a", "iss": "https://a", "exp": 1}
    for name, value in (forgeries | {"key": RSAKey.generate_key(2048, {"kid": "1"})}).items():
        assert visit(taken, **{name: value}) is None, name

    browser, _ = sign_in(team["clinician"])
    code = enrol(browser)[1][0]
    departure = send(browser, "/api/provider-link/", password=PASSWORD, code=code)
    assert come_back(browser, departure, "doctor") == visit("doctor") == team["clinician"].username


def test_a_required_second_factor_comes_first_and_polling_keeps_nobody_signed_in(strict_site):
    browser, _ = sign_in(strict_site.new_team()["clinician"])
    assert browser.get("/api/me/").json()["must_enrol"]
    assert {browser.get(path).status_code for path in ("/api/studies/", "/dicomweb/studies")} == {
        403
    }
    enrol(browser)
    assert browser.get("/api/studies/").status_code == 200

    def expiry():
        where = f"session_key = '{browser.cookies['sessionid']}'"
        return strict_site.sql(f"SELECT unixepoch(expire_date) FROM django_session WHERE {where}")[
            0
        ][0]

    assert expiry() - time.time() == pytest.approx(600, abs=120)
    strict_site.shell(f"""
from django.contrib.sessions.backends.db import SessionStore
session = SessionStore({browser.cookies["sessionid"]!r})
session["active_at"] -= 400
session.set_expiry(200)
session.save()""")
    before = expiry()
    browser.get("/api/studies/", headers={"Viscera-Idle": "1"}).raise_for_status()
    assert expiry() == before
    browser.get("/api/studies/").raise_for_status()
    assert expiry() > before + 300
    strict_site.sql("UPDATE django_session SET expire_date = '2020-01-01'")
    eventually(lambda: browser.get("/api/studies/").status_code == 401)
