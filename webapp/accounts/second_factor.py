"""Codes from an authenticator app, and recovery codes for when it is lost."""

from django.db import transaction
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from inference.refusal import Refusal
from webapp.accounts.models import User

RECOVERY_CODES = 8
WRONG_CODE = "That code is wrong, or has been used. Wait for the next one."


def is_enrolled(user: User) -> bool:
    return bool(TOTPDevice.objects.filter(user=user, confirmed=True).exists())


@transaction.atomic
def accepts(user: User, code: str, confirmed: bool = True) -> bool:
    """Each code works once."""
    devices = [
        *TOTPDevice.objects.filter(user=user, confirmed=confirmed),
        *StaticDevice.objects.filter(user=user, confirmed=confirmed),
    ]
    return any(device.verify_token("".join(code.split()).lower()) for device in devices)


@transaction.atomic
def begin_enrolment(user: User) -> str:
    """The URL for an authenticator app."""
    if is_enrolled(user):
        raise Refusal("Two-factor sign-in is on already.")
    remove(user)
    return str(TOTPDevice.objects.create(user=user, name="App", confirmed=False).config_url)


@transaction.atomic
def finish_enrolment(user: User, code: str) -> list[str]:
    """The recovery codes."""
    if not accepts(user, code, confirmed=False):
        raise Refusal(WRONG_CODE)
    TOTPDevice.objects.filter(user=user).update(confirmed=True)
    recovery = StaticDevice.objects.create(user=user, name="Recovery codes")
    codes = [StaticToken.random_token() for _ in range(RECOVERY_CODES)]
    StaticToken.objects.bulk_create(StaticToken(device=recovery, token=code) for code in codes)
    return codes


def remove(user: User) -> None:
    for kind in TOTPDevice, StaticDevice:
        kind.objects.filter(user=user).delete()
