"""Signing in and out, and the one-time links."""

from typing import Any

from axes.utils import reset
from django.conf import settings
from django.contrib.auth import logout
from django.core.cache import cache
from django.db import transaction
from django.db.models import Q
from drf_spectacular.utils import extend_schema
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import ScopedRateThrottle
from rest_framework.views import APIView

from inference.refusal import Refusal
from webapp.accounts import letters, links, oidc, proofs, second_factor, sittings
from webapp.accounts.access import user_of
from webapp.accounts.api import serializers
from webapp.accounts.models import Invitation, Role, Team, User
from webapp.core.api import OpenView, validated

USED_LINK = "This link is wrong, has expired or has been used. Sign in, or ask for a new one."
LETTER_REST_S = 300


class WaysInView(APIView):
    authentication_classes, permission_classes = [], [AllowAny]

    @extend_schema(responses=serializers.WaysInSerializer)
    def get(self, request: Request) -> Response:
        provider = settings.OIDC_NAME if settings.OIDC_URL else None
        return Response({"provider": provider, "sends_email": settings.EMAIL_CONFIGURED})


class SignOutView(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request) -> Response:
        logout(request)
        return Response(status=204)


class EntranceView(OpenView):
    throttle_classes, throttle_scope = [ScopedRateThrottle], "sign-in"

    def enter(self, user: User) -> Response:
        lacking = settings.REQUIRE_TWO_FACTOR and not second_factor.is_enrolled(user)
        sittings.begin(self.request._request, user, must_enrol=lacking)
        return Response(serializers.MeSerializer(user, context={"request": self.request}).data)


class SignInView(EntranceView):
    @extend_schema(request=serializers.CredentialsSerializer, responses=serializers.MeSerializer)
    def post(self, request: Request) -> Response:
        """Answers 428 if a two-factor `code` is needed too."""
        given = validated(serializers.CredentialsSerializer, request)
        user = proofs.check_password(request, given["username"], given["password"])
        proofs.check_code(request, user, given["code"])
        return self.enter(user)


class SetupView(EntranceView):
    @extend_schema(request=serializers.SetupSerializer, responses=serializers.MeSerializer)
    def post(self, request: Request) -> Response:
        """Create the first user, with every role."""
        given = validated(serializers.SetupSerializer, request)
        user = _unsaved_user(given, is_staff=True, is_superuser=True)
        with transaction.atomic():
            if not links.opens_setup(given["key"]):
                raise Refusal(USED_LINK)
            user.save()
            user.join(Team.objects.get_or_create(name=given["team"])[0], list(Role))
        return self.enter(user)


class ForgottenView(EntranceView):
    @extend_schema(request=serializers.ForgottenSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        """Email a link for choosing a password. The answer never says whether anyone was found."""
        name = validated(serializers.ForgottenSerializer, request)["name"]
        if not settings.EMAIL_CONFIGURED:
            raise Refusal("This site sends no email. Ask whoever runs it for a new link.")
        named = User.objects.filter(Q(username=name) | Q(email__iexact=name), is_active=True)
        for user in named.exclude(email=""):
            # Someone whom only the provider lets in must not outlast their account there.
            by_password = user.has_usable_password() or not user.provider_subject
            if by_password and cache.add(f"letter {user.pk}", True, LETTER_REST_S):
                letters.send_password_link(user)
        return Response(status=204)


class PasswordView(EntranceView):
    @extend_schema(request=serializers.PasswordSerializer, responses=serializers.MeSerializer)
    def post(self, request: Request) -> Response:
        """Choose a password, by a link. It does not get anyone past their second factor."""
        given = validated(serializers.PasswordSerializer, request)
        if (user := links.user_for_password_key(given["key"])) is None:
            raise Refusal(USED_LINK)
        proofs.set_password(user, given["password"])
        proofs.check_code(request, user, given["code"])
        user.save(update_fields=["password"])
        reset(username=user.username)
        return self.enter(user)


class InvitationView(EntranceView):
    @extend_schema(request=serializers.KeySerializer, responses=serializers.InvitationSerializer)
    def post(self, request: Request) -> Response:
        """What an invitation offers."""
        key = validated(serializers.KeySerializer, request)["key"]
        return Response(serializers.InvitationSerializer(_invitation(key)).data)


class NewcomerView(EntranceView):
    @extend_schema(request=serializers.NewUserSerializer, responses=serializers.MeSerializer)
    def post(self, request: Request) -> Response:
        """Accept an invitation as a new user."""
        given = validated(serializers.NewUserSerializer, request)
        user = _unsaved_user(given, email=_invitation(given["key"]).email)
        with transaction.atomic():
            if User.objects.filter(username__iexact=user.username).exists():
                raise Refusal("That user name is taken. If it is yours, sign in first.")
            user.save()
            _invitation(given["key"]).accept(user)
        return self.enter(user)


class AcceptanceView(APIView):
    @extend_schema(request=serializers.KeySerializer, responses={204: None})
    @transaction.atomic
    def post(self, request: Request) -> Response:
        """Accept an invitation as yourself."""
        _invitation(validated(serializers.KeySerializer, request)["key"]).accept(user_of(request))
        return Response(status=204)


class ProviderView(EntranceView):
    @extend_schema(request=serializers.DepartureSerializer, responses=serializers.LinkSerializer)
    def post(self, request: Request) -> Response:
        """Begin signing in with OpenID Connect. Send the browser to the URL."""
        given = validated(serializers.DepartureSerializer, request)
        return Response({"url": oidc.departure(request._request, given["invitation"])})


def _invitation(key: str) -> Invitation:
    if (invitation := Invitation.holding(key)) is None:
        raise Refusal(USED_LINK)
    return invitation


def _unsaved_user(given: dict[str, Any], **fields: Any) -> User:
    user = User(**{name: given[name] for name in ("username", "first_name", "last_name")}, **fields)
    proofs.set_password(user, given["password"])
    return user
