"""One-time links. The secret is in the fragment, which browsers send to no server or log."""

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.utils.crypto import constant_time_compare, salted_hmac

from webapp.accounts.models import User


def _setup_key() -> str:
    return salted_hmac("first user", "", algorithm="sha256").hexdigest()[:32]


def setup_link() -> str:
    return f"{settings.SITE_URL}/setup#{_setup_key()}"


def opens_setup(key: str) -> bool:
    return constant_time_compare(key, _setup_key()) and not User.objects.exists()


def password_link(user: User) -> str:
    """Lasts three days, or until the password changes."""
    return f"{settings.SITE_URL}/password#{user.pk}.{default_token_generator.make_token(user)}"


def user_for_password_key(key: str) -> User | None:
    pk, _, token = key.partition(".")
    user = (
        User.objects.filter(pk=pk, is_active=True).first()
        if pk.isascii() and pk.isdecimal()
        else None
    )
    return user if default_token_generator.check_token(user, token) else None


def invitation_link(secret: str) -> str:
    return f"{settings.SITE_URL}/invitation#{secret}"
