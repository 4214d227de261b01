"""A team's people, for its admins."""

import secrets
from typing import Any

from axes.models import AccessAttempt
from axes.utils import reset
from django.conf import settings
from django.db import transaction
from django.db.models import Sum
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from inference.refusal import Refusal
from webapp.accounts import letters, links, second_factor
from webapp.accounts.access import VisibleRows, user_of
from webapp.accounts.api import serializers
from webapp.accounts.models import Invitation, Team, User, digest_of
from webapp.core.api import validated

MEMBER = r"members/(?P<member>\d+)"


def _require_grantable(request: Request, team: Team, roles: set[str]) -> None:
    if not (grantable := user_of(request).grantable_roles(team)):
        raise PermissionDenied("You need the admin role in the team to do this.")
    if roles - grantable:
        raise PermissionDenied("Only an admin who is a clinician too can make someone a clinician.")


class TeamViewSet(mixins.ListModelMixin, GenericViewSet[Team]):
    """Those that you administer."""

    queryset, serializer_class = Team.objects.none(), serializers.TeamSerializer
    pagination_class = None

    def get_queryset(self) -> Any:
        return user_of(self.request).administered_teams().order_by("name")

    @extend_schema(responses=serializers.TeammateSerializer(many=True))
    @action(detail=True)
    def members(self, request: Request, pk: str) -> Response:
        people: dict[int, Any] = {}
        for held in self.get_object().memberships.select_related("user").order_by("user__username"):
            person = people.setdefault(held.user_id, held.user)
            person.roles = [*getattr(person, "roles", []), held.role]
        recent = AccessAttempt.objects.filter(
            attempt_time__gt=timezone.now() - settings.AXES_COOLOFF_TIME
        )
        failures = dict(recent.values_list("username").annotate(Sum("failures_since_start")))
        for person in people.values():
            person.locked = failures.get(person.username, 0) >= settings.AXES_FAILURE_LIMIT
        return Response(serializers.TeammateSerializer([*people.values()], many=True).data)

    @extend_schema(request=serializers.RolesSerializer, responses={204: None})
    @action(["put"], detail=True, url_path=MEMBER)
    @transaction.atomic
    def roles(self, request: Request, pk: str, member: str) -> Response:
        """With no roles, they leave the team, and their sockets and streams are closed."""
        team, person = self.get_object(), self._member(member)
        roles = validated(serializers.RolesSerializer, request)["roles"]
        held = person.memberships.filter(team=team)
        _require_grantable(request, team, {*roles} - {each.role for each in held})
        held.exclude(role__in=roles).delete()
        person.join(team, roles)
        if team not in user_of(request).administered_teams():
            raise Refusal("You would lock yourself out. Ask another admin to do this.")
        return Response(status=204)

    @extend_schema(request=None, responses={204: None})
    @action(["post"], detail=True, url_path=f"{MEMBER}/unlock")
    def unlock(self, request: Request, pk: str, member: str) -> Response:
        reset(username=self._member(member).username)
        return Response(status=204)

    @extend_schema(request=None, responses=serializers.LinkSerializer)
    @action(["post"], detail=True, url_path=f"{MEMBER}/recover")
    def recover(self, request: Request, pk: str, member: str) -> Response:
        """Remove their second factor, and give a link for choosing a password. For superusers."""
        person = self._member(member)
        if not user_of(request).is_superuser:
            raise PermissionDenied("Only a superuser can do this, as the link opens the account.")
        second_factor.remove(person)
        return Response({"url": links.password_link(person)})

    def _member(self, member: str) -> User:
        people = User.objects.filter(memberships__team=self.get_object()).distinct()
        return get_object_or_404(people, pk=member)


class InvitationViewSet(mixins.ListModelMixin, mixins.DestroyModelMixin, VisibleRows[Invitation]):
    queryset, serializer_class = Invitation.objects.all(), serializers.InvitationSerializer
    pagination_class = None

    @extend_schema(responses={201: serializers.InvitedSerializer})
    def create(self, request: Request) -> Response:
        """The link works once, for seven days. It is emailed too, if the site sends email."""
        given, secret = validated(serializers.InvitationSerializer, request), secrets.token_hex(24)
        _require_grantable(request, given["team"], {*given["roles"]})
        if not given["roles"]:
            raise Refusal("Choose a role.")
        row = Invitation.objects.create(**given, digest=digest_of(secret), by=user_of(request))
        url = links.invitation_link(secret)
        emailed = bool(row.email and settings.EMAIL_CONFIGURED) and letters.send_invitation(
            row, url
        )
        return Response({"url": url, "emailed": emailed}, status=201)
