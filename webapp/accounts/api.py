"""Signing in and out, and the one-time links."""

from typing import Any

from django.contrib.auth import authenticate, login, logout, password_validation
from django.core.exceptions import ValidationError as DjangoValidationError
from django.db import transaction
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.authentication import SessionAuthentication
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import ScopedRateThrottle
from rest_framework.views import APIView

from inference.refusal import Refusal
from webapp.accounts import links
from webapp.accounts.access import user_of
from webapp.accounts.models import Role, Team, User
from webapp.core.api import validated

USED_LINK = "This link is wrong, has expired or has been used. Sign in, or ask for a new one."


class MyTeamSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    roles = serializers.ListField(child=serializers.ChoiceField(Role.choices))


class MeSerializer(serializers.ModelSerializer[User]):
    teams = serializers.SerializerMethodField()

    class Meta:
        model = User
        fields = read_only_fields = ["username", "display_name", "is_superuser", "teams"]

    @extend_schema_field(MyTeamSerializer(many=True))
    def get_teams(self, user: User) -> list[dict[str, Any]]:
        teams: dict[Team, list[str]] = {}
        for membership in user.memberships.select_related("team").order_by("team__name"):
            teams.setdefault(membership.team, []).append(membership.role)
        return [{"id": team.pk, "name": team.name, "roles": roles} for team, roles in teams.items()]


class CredentialsSerializer(serializers.Serializer[Any]):
    username = serializers.CharField(max_length=150)
    password = serializers.CharField(max_length=1000, trim_whitespace=False)


class PasswordSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(max_length=200)
    password = serializers.CharField(max_length=1000, trim_whitespace=False)


class SetupSerializer(PasswordSerializer):
    username = serializers.CharField(max_length=150, validators=[User.username_validator])
    team = serializers.CharField(max_length=100)


class MeView(APIView):
    @extend_schema(responses=MeSerializer)
    def get(self, request: Request) -> Response:
        return Response(MeSerializer(user_of(request)).data)


class TeamSerializer(serializers.ModelSerializer[Team]):
    class Meta:
        model = Team
        fields = read_only_fields = ["id", "name"]


class TeamsView(APIView):
    @extend_schema(responses=TeamSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Those that you administer."""
        return Response(TeamSerializer(user_of(request).administered_teams(), many=True).data)


class SignOutView(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request) -> Response:
        logout(request)
        return Response(status=204)


class EntranceView(APIView):
    """Open to anyone, but slowly, and only from the site's own pages."""

    authentication_classes, permission_classes = [], [AllowAny]
    throttle_classes, throttle_scope = [ScopedRateThrottle], "sign-in"

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        SessionAuthentication().enforce_csrf(request)

    def enter(self, user: User) -> Response:
        login(self.request, user)
        return Response(MeSerializer(user).data)


class SignInView(EntranceView):
    @extend_schema(request=CredentialsSerializer, responses=MeSerializer)
    def post(self, request: Request) -> Response:
        user = authenticate(request, **validated(CredentialsSerializer, request))
        if user is None:
            raise Refusal("The user name or password is wrong.")
        return self.enter(user)


class SetupView(EntranceView):
    @extend_schema(request=SetupSerializer, responses=MeSerializer)
    def post(self, request: Request) -> Response:
        """Create the first user, with every role."""
        given = validated(SetupSerializer, request)
        with transaction.atomic():
            if not links.opens_setup(given["key"]):
                raise Refusal(USED_LINK)
            user = User(username=given["username"], is_staff=True, is_superuser=True)
            _set_password(user, given["password"])
            user.join(Team.objects.get_or_create(name=given["team"])[0], list(Role))
        return self.enter(user)


class PasswordView(EntranceView):
    @extend_schema(request=PasswordSerializer, responses=MeSerializer)
    def post(self, request: Request) -> Response:
        """Choose a password, by the link that `viscera add-user` prints."""
        given = validated(PasswordSerializer, request)
        if (user := links.user_for_password_key(given["key"])) is None:
            raise Refusal(USED_LINK)
        _set_password(user, given["password"])
        return self.enter(user)


def _set_password(user: User, password: str) -> None:
    try:
        password_validation.validate_password(password, user)
    except DjangoValidationError as error:
        raise Refusal(" ".join(error.messages)) from error
    user.set_password(password)
    user.save()
