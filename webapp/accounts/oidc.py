"""Signing in through an OpenID Connect provider.

A person is known by the provider's subject alone, never by a name or an email that they could set.
"""

import logging
from functools import cache
from typing import Any
from urllib.parse import quote

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponseRedirect
from django.utils.text import slugify

from inference.refusal import Refusal
from webapp.accounts import sittings
from webapp.accounts.models import Invitation, User

logger = logging.getLogger(__name__)
PURPOSE = "oidc_purpose"


@cache
def _provider() -> Any:
    from authlib.integrations.django_client import OAuth

    if not settings.OIDC_URL:
        raise Refusal("This site has no other way to sign in.")
    return OAuth().register(
        "provider",
        server_metadata_url=f"{settings.OIDC_URL}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid profile email",
            "code_challenge_method": "S256",
            "default_timeout": 10,
        },
        client_id=settings.OIDC_ID,
        client_secret=settings.OIDC_SECRET,
    )


def departure(request: HttpRequest, invitation: str = "", link: User | None = None) -> str:
    """Where to send the browser."""
    request.session[PURPOSE] = {"invitation": invitation, "link": link and link.pk}
    try:
        return str(_provider().authorize_redirect(request, f"{settings.SITE_URL}/oidc/return").url)
    except OSError as error:
        raise Refusal("The sign-in provider cannot be reached.") from error


def arrival(request: HttpRequest) -> HttpResponseRedirect:
    try:
        purpose = request.session.pop(PURPOSE, {})
        sittings.begin(request, _user_for(_claims(request), request, **purpose))
    except Refusal as refusal:
        page = HttpResponseRedirect("/turned-away")
        page.set_cookie("problem", quote(str(refusal)), max_age=30)
        return page
    return HttpResponseRedirect("/account" if purpose.get("link") else "/")


def _claims(request: HttpRequest) -> dict[str, Any]:
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError

    try:
        provider = _provider()
        issuer = {"iss": {"essential": True, "value": provider.load_server_metadata()["issuer"]}}
        return dict(provider.authorize_access_token(request, claims_options=issuer)["userinfo"])
    except (AuthlibBaseError, JoseError, OSError, KeyError) as error:
        logger.warning("A sign-in through the provider failed: %s", type(error).__name__)
        raise Refusal("The provider did not confirm who you are. Try again.") from error


@transaction.atomic
def _user_for(
    claims: dict[str, Any], request: HttpRequest, invitation: str = "", link: int | None = None
) -> User:
    subject = f"{claims['iss']} {claims['sub']}"
    user = User.objects.filter(provider_subject=subject).first()
    invited = Invitation.holding(invitation)
    if link and link == request.user.pk:
        if user and user.pk != link:
            raise Refusal("That account is linked to someone else here.")
        User.objects.filter(pk=link).update(provider_subject=subject)
        return User.objects.get(pk=link)
    if user is None and invited:
        user = _new_user(claims, subject, invited)
    if user is None or not user.is_active:
        raise Refusal("You have no account here. Ask your team's admin for an invitation.")
    if invited:
        invited.accept(user)
    return user


def _new_user(claims: dict[str, Any], subject: str, invitation: Invitation) -> User:
    wanted = slugify(str(claims.get("preferred_username", "")).partition("@")[0])[:100] or "user"
    name, number = wanted, 1
    while User.objects.filter(username__iexact=name).exists():
        name = f"{wanted}{(number := number + 1)}"
    return User.objects.create_user(
        name,
        invitation.email,
        first_name=str(claims.get("given_name", ""))[:150],
        last_name=str(claims.get("family_name", ""))[:150],
        provider_subject=subject,
    )
