"""One's own account."""

from django.conf import settings
from django.contrib.auth import update_session_auth_hash
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from rest_framework.viewsets import GenericViewSet, ViewSet

from inference.refusal import Refusal
from webapp.accounts import oidc, proofs, second_factor
from webapp.accounts.access import user_of
from webapp.accounts.api import serializers
from webapp.accounts.models import ApiToken, User
from webapp.accounts.sittings import MUST_ENROL
from webapp.core.api import validated

MOST_TOKENS = 100


def _in_a_browser(request: Request) -> User:
    """A stolen token must not be able to outlive its revoking."""
    if "Authorization" in request.headers:
        raise PermissionDenied("Sign in to do this. An API token is not enough.")
    return user_of(request)


def _proven(request: Request) -> User:
    """A browser left open is not enough to take the account over."""
    user, given = _in_a_browser(request), validated(serializers.ProofSerializer, request)
    proofs.check_password(request, user.username, given["password"])
    proofs.check_code(request, user, given["code"])
    return user


class MeView(APIView):
    @extend_schema(responses=serializers.MeSerializer)
    def get(self, request: Request) -> Response:
        me = serializers.MeSerializer(user_of(request), context={"request": request})
        return Response(me.data)

    @extend_schema(request=serializers.AccountChangeSerializer, responses=serializers.MeSerializer)
    def post(self, request: Request) -> Response:
        """Change your email or password. A new password signs your other browsers out."""
        given, user = validated(serializers.AccountChangeSerializer, request), user_of(request)
        if "new_password" in given:
            proofs.set_password(user, given["new_password"])
        _proven(request)
        user.email = given.get("email", user.email)
        user.save(update_fields=["password", "email"])
        update_session_auth_hash(request, user)
        return self.get(request)


class ProviderLinkView(APIView):
    @extend_schema(request=serializers.ProofSerializer, responses=serializers.LinkSerializer)
    def post(self, request: Request) -> Response:
        """Begin linking your account to the OpenID provider. Send the browser to the URL."""
        return Response({"url": oidc.departure(request._request, link=_proven(request))})


class TwoFactorViewSet(ViewSet):
    @extend_schema(request=serializers.ProofSerializer, responses=serializers.LinkSerializer)
    @action(["post"], detail=False)
    def begin(self, request: Request) -> Response:
        """The URL to give an authenticator app."""
        return Response({"url": second_factor.begin_enrolment(_proven(request))})

    @extend_schema(request=serializers.CodeSerializer, responses=serializers.RecoverySerializer)
    @action(["post"], detail=False)
    def confirm(self, request: Request) -> Response:
        user, given = _in_a_browser(request), validated(serializers.CodeSerializer, request)
        codes = second_factor.finish_enrolment(user, given["code"])
        request.session[MUST_ENROL] = False
        return Response({"codes": codes})

    @extend_schema(request=serializers.ProofSerializer, responses={204: None})
    @action(["post"], detail=False)
    def remove(self, request: Request) -> Response:
        second_factor.remove(_proven(request))
        request.session[MUST_ENROL] = settings.REQUIRE_TWO_FACTOR
        return Response(status=204)


class TokenViewSet(mixins.ListModelMixin, mixins.DestroyModelMixin, GenericViewSet[ApiToken]):
    """Your API tokens. Deleting one also closes the WebSockets that it opened."""

    queryset, serializer_class = ApiToken.objects.none(), serializers.TokenSerializer
    pagination_class = None

    def get_queryset(self) -> QuerySet[ApiToken]:
        return user_of(self.request).tokens.order_by("-created_at")

    @extend_schema(responses={201: serializers.SecretSerializer})
    def create(self, request: Request) -> Response:
        user, given = _in_a_browser(request), validated(serializers.TokenSerializer, request)
        if user.tokens.count() >= MOST_TOKENS:
            raise Refusal(f"You have {MOST_TOKENS} tokens. Revoke some first.")
        return Response({"token": ApiToken.issue(user, given.get("name", ""))}, status=201)
