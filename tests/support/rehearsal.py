"""Makes requests inside the site and undoes each, so that all of them meet the same rows."""

import itertools
import logging

from django.core.files.base import ContentFile
from django.db import transaction
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from webapp.accounts.models import User

_desks = itertools.count()


def answers(people, headset, team, requests):
    """For each request, each visitor's status and text."""
    logging.disable()
    cookies = {"anonymous": "", "headset": f"viscera_device={headset}"}
    User.objects.filter(username=people["outsider"]).update(is_superuser=False)
    for who, username in people.items():
        (client := Client()).force_login(User.objects.get(username=username))
        cookies[who] = f"sessionid={client.cookies['sessionid'].value}"
    client = Client(raise_request_exception=False, SERVER_NAME="localhost")
    found = [
        {who: _answer(client, cookie, team, *request) for who, cookie in cookies.items()}
        for request in requests
    ]
    return cookies, found


def _answer(client, cookie, team, method, path, body):
    kind = "application/json"
    if path == "/api/scans/":
        kind, body = MULTIPART_CONTENT, encode_multipart(BOUNDARY, {"file": ContentFile(b"a", "a")})
    with transaction.atomic():
        response = client.generic(
            method,
            f"{path}?team={team}" if path.startswith(("/api/", "/dicomweb/")) else path,
            body,
            kind,
            headers={"Cookie": cookie, "Upload-Length": "999"},
            REMOTE_ADDR=f"2001:db8::{next(_desks):x}",
        )
        transaction.set_rollback(True)
    if "/admin/login/" in response.get("Location", ""):
        return 403, ""
    return response.status_code, "" if response.streaming else response.content.decode("latin-1")
