"""Every URL and WebSocket that exists, by everyone, against `access.txt`."""

import json
import re
from pathlib import Path

import pytest
from django.contrib.admindocs.views import simplify_regex
from django.urls import URLResolver, get_resolver

from tests.support.client import socket_status
from tests.support.world import CUTS, furnish, in_site

ROLES = {"clinician", "annotator", "admin"}
SIGNED_IN = {*ROLES, "maker", "outsider", "superuser"}
GROUPS = {
    "members": ROLES,
    "signed-in": SIGNED_IN,
    "anyone": {*SIGNED_IN, "anonymous", "headset"},
    "nobody": set(),
}
DENIED = {401, 403, 404}
CLINICAL = "studies", "series", "segmentations", "marks", "plans", "clips", "study"
SENDER = {"kind": "dicom", "ae_title": "NEW", "address": "127.0.0.1"}
PARTS = {"rendition": "cleaned", "level": "instances", "task": "desmoking", "number": "0"}
PARTS |= {"app_label": "accounts", "url": ""}


def table():
    allowed = {}
    for line in Path(__file__).with_name("access.txt").read_text().splitlines():
        if line.startswith("["):
            who = set().union(*(GROUPS.get(name, {name}) for name in line.strip("[]").split()))
        elif line and not line.startswith("#"):
            route, *methods = line.split()
            assert not allowed.keys() & {(route, method) for method in methods}
            allowed |= {(route, method): who for method in methods}
    return allowed


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        text = prefix + str(each.pattern).removeprefix("^")
        if isinstance(each, URLResolver):
            yield from routes(each.url_patterns, text)
            continue
        view = getattr(each.callback, "cls", None)
        offered = getattr(each.callback, "actions", None) or dir(view)
        methods = {m for m in view.http_method_names if m in offered} if view else {"get"}
        route = "/..." if "(?!" in text else re.sub(r"<\w+:", "<", simplify_regex(text))
        for method in methods - {"options"} - ({"head"} if "get" in methods else set()):
            yield route, method.upper()


def sockets():
    from webapp.asgi import SOCKETS

    return {("/" + route.replace("uuid:", ""), "SOCKET") for route in SOCKETS}


def filled(route, ids):
    if route.startswith("/dicomweb"):
        named = PARTS | {
            "study": ids["study"],
            "series": ids["series_uid"],
            "instance": ids["instance"],
        }
        named["level"] = "studies" if route == "/dicomweb/<level>/" else "instances"
    else:
        own = ids.get(route.split("/")[2] if route.count("/") > 1 else "", 1)
        named = PARTS | {"pk": own, "study": own, "member": ids["member"], "frame": ids["frame"]}
        named["role"] = "result" if "conversions" in route else "picture"
    return re.sub(r"<(\w+)>", lambda name: str(named.get(name[1], 1)), route)


def body_for(route, ids):
    """Sound enough to get past validation, which some views do first."""
    if route.endswith(("/remnant/", "/resection/", "/plans/")):
        return CUTS
    return {
        "text": "",
        "name": "A",
        "team": ids["teams"],
        "roles": ["annotator"],
        "series": ids["series"],
        "study": ids["studies"],
        "version": ids["versions"],
        "model": ids["models"],
        "point_ras_mm": [0, 0, 0],
    } | {
        "/api/destinations/": {"kind": "email", "email": "a@example.org"},
        "/api/datasets/": {"kind": "images"},
        **dict.fromkeys(["/api/inlets/", "/api/inlets/<pk>/"], SENDER),
        "/api/rating-studies/": {"kind": "realness"},
        "/api/devices/": {"code": "AAAAAA"},
        "/api/models/": {"name": "liver"},
    }.get(route, {})


@pytest.mark.embedded_only
def test_every_route_lets_in_exactly_those_whom_the_table_names(team, site, small_abdomen):
    allowed, urls = table(), sorted(set(routes()))
    django_admin = {route for route in urls if route[0].startswith("/admin/")} - allowed.keys()
    allowed |= dict.fromkeys(django_admin, allowed.pop(("/admin/...", "GET")))
    assert {*urls, *sockets()} ^ allowed.keys() == set(), "access.txt must list each route"

    ids = furnish(team, small_abdomen[0])
    people = {role: team[role].username for role in ROLES} | {"maker": team["root"].username}
    people |= {who: site.new_team()["root"].username for who in ("outsider", "superuser")}
    requests = [
        (method, filled(route, ids), json.dumps(body_for(route, ids))) for route, method in urls
    ]
    cookies, found = in_site(
        site, "rehearsal.answers", people, ids["headset"], ids["teams"], requests
    )
    for route in sorted(sockets()):
        found.append({})
        for who, cookie in cookies.items():
            team["root"].authorization = {"Cookie": cookie}
            found[-1][who] = socket_status(team["root"], filled(route[0], ids)), ""

    wrong = []
    for route, answers in zip(urls + sorted(sockets()), found, strict=True):
        # Django's admin answers 404 for rows that are not there, to those whom it has let in.
        denied = DENIED - ({404} if route in django_admin else set())
        let_in = {
            who
            for who, (status, text) in answers.items()
            # DRF's way of saying 404 of a row that the body names.
            if status not in denied and "object does not exist" not in text
        }
        if let_in != allowed[route] and not (route in django_admin and let_in <= allowed[route]):
            wrong.append((route, {who: answers[who][0] for who in let_in ^ allowed[route]}))
        for who, (status, text) in answers.items():
            secrets = (
                []
                if who in {"clinician", "maker", "headset"}
                else ["Tester", *(ids[k] for k in CLINICAL)]
            )
            if who in {"outsider", "anonymous"}:
                secrets += [each for each in ids.values() if len(str(each)) > 30]
            if status >= 500 or (status < 300 and any(each in text for each in secrets)):
                wrong.append((route, who, status))
    assert not wrong, "\n".join(map(str, wrong))
