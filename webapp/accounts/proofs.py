"""Checking passwords and codes. Every wrong one counts towards the lockout."""

from axes.handlers.proxy import AxesProxyHandler
from django.conf import settings
from django.contrib.auth import authenticate, password_validation, user_login_failed
from django.core.exceptions import ValidationError
from rest_framework.exceptions import APIException
from rest_framework.request import Request

from inference.refusal import Refusal
from webapp.accounts import second_factor
from webapp.accounts.models import User


class LockedOut(APIException):
    status_code = 429
    default_detail = (
        f"Too many wrong tries. Wait {settings.AXES_COOLOFF_TIME.seconds // 60} minutes, or ask "
        "whoever runs this site to unlock you."
    )


class CodeNeeded(APIException):
    status_code = 428
    default_detail = "Give the code from your authenticator app, or a recovery code."


def check_password(request: Request, username: str, password: str) -> User:
    _require_unlocked(request, username)
    user = authenticate(request._request, username=username, password=password)
    if not isinstance(user, User):
        raise Refusal("The user name or password is wrong.")
    return user


def check_code(request: Request, user: User, code: str) -> None:
    """Only of someone who has a second factor."""
    if not second_factor.is_enrolled(user):
        return
    if not code:
        raise CodeNeeded
    _require_unlocked(request, user.username)
    if not second_factor.accepts(user, code):
        credentials = {"username": user.username}
        user_login_failed.send(__name__, credentials=credentials, request=request._request)
        raise Refusal(second_factor.WRONG_CODE)


def set_password(user: User, password: str) -> None:
    """It is not yet saved."""
    try:
        password_validation.validate_password(password, user)
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from error
    user.set_password(password)


def _require_unlocked(request: Request, username: str) -> None:
    if not AxesProxyHandler.is_allowed(request._request, {"username": username}):
        raise LockedOut
