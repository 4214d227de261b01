"""A signed-in browser's sitting: how it begins, and when it ends."""

import time
from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY, login
from django.http import HttpRequest, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from webapp.accounts.models import User

MUST_ENROL = "must_enrol"
"""In the session of someone who lacks the second factor that the site requires."""

OPEN_UNTIL_ENROLLED = ("/api/me/", "/api/two-factor/", "/api/sign-", "/api/entrance/")


def begin(request: Any, user: User, must_enrol: bool = False) -> None:
    login(request, user, "django.contrib.auth.backends.ModelBackend")
    request.session.update({MUST_ENROL: must_enrol, "began_at": time.time()})
    _renew(request)


def _renew(request: HttpRequest) -> None:
    now = request.session["active_at"] = time.time()
    left_s = request.session.setdefault("began_at", now) + settings.SESSION_COOKIE_AGE - now
    request.session.set_expiry(max(round(min(settings.IDLE_S, left_s)), 1))


class SittingMiddleware(MiddlewareMixin):
    """A page that polls while nobody is at it sends `Viscera-Idle`, and that renews nothing."""

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> JsonResponse | None:
        if not request.path.startswith(("/api/", "/admin/", "/dicomweb/")):
            return None
        if SESSION_KEY not in request.session:
            return None
        stale = time.time() - request.session.get("active_at", 0) > min(60, settings.IDLE_S / 10)
        if stale and "Viscera-Idle" not in request.headers:
            _renew(request)
        if request.session.get(MUST_ENROL) and not request.path.startswith(OPEN_UNTIL_ENROLLED):
            return JsonResponse({"detail": "Set up two-factor sign-in first."}, status=403)
        return None
