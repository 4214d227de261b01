"""Who is calling: by API token or session cookie, over HTTP or WebSocket."""

from importlib import import_module
from typing import Any

from django.conf import settings
from django.contrib.auth import get_user
from django.http import HttpRequest
from django.http.cookie import parse_cookie
from django.utils import timezone
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from webapp.accounts.models import ApiToken, User, digest_of
from webapp.accounts.sittings import MUST_ENROL


def user_for_token(authorization: str) -> User | None:
    """DICOMweb clients say "Bearer" where others say "Token"."""
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() not in {"token", "bearer"}:
        return None
    tokens = ApiToken.objects.filter(digest=digest_of(secret.strip()), user__is_active=True)
    if (token := tokens.select_related("user").first()) is None:
        return None
    if token.used_on != (today := timezone.localdate()):
        ApiToken.objects.filter(pk=token.pk).update(used_on=today)
    return token.user


def headers_of(scope: Any) -> dict[str, str]:
    return {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}


def user_for_scope(scope: Any) -> User | None:
    """For ASGI code that runs outside Django's request cycle."""
    headers = headers_of(scope)
    if authorization := headers.get("authorization"):
        return user_for_token(authorization)
    request = HttpRequest()
    key = parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME)
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
    user = get_user(request)
    return user if isinstance(user, User) and not request.session.get(MUST_ENROL) else None


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        if not (authorization := request.headers.get("Authorization")):
            return None
        if (user := user_for_token(authorization)) is None:
            raise AuthenticationFailed("This API token is not valid.")
        return user, None

    def authenticate_header(self, request: Request) -> str:
        return "Token"


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class, name = TokenAuthentication, "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "header", "name": "Authorization", "description": "Token …"}
