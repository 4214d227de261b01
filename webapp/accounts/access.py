"""Holding API views to a user's teams."""

from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.urls.converters import UUIDConverter
from drf_spectacular.utils import OpenApiParameter
from rest_framework.exceptions import PermissionDenied, ValidationError
from rest_framework.request import Request
from rest_framework.viewsets import GenericViewSet

from webapp.accounts.models import Role, Team, User

Row = TypeVar("Row", bound=Model)
LACKING = "You need the {} role in the team to do this."
TEAM = OpenApiParameter("team", description="Its name or number, if you are in several")


def user_of(request: Request) -> User:
    assert isinstance(request.user, User)
    return request.user


def team_of(request: Request, *roles: Role) -> Team:
    """The team to act for: the one that `?team=` names, or the user's only one.

    They must hold one of `roles` in it, or else be its clinician.
    """
    roles = roles or (Role.CLINICIAN,)
    teams = list(user_of(request).teams_as(*roles))
    if wanted := request.query_params.get("team"):
        teams = [team for team in teams if wanted in {str(team.pk), team.name}]
    if not teams:
        raise PermissionDenied(LACKING.format(" or ".join(roles)))
    if len(teams) > 1:
        raise ValidationError({"detail": "You are in several teams. Choose one with ?team=NAME."})
    return teams[0]


def require_role(request: Request, team: Team, role: Role) -> None:
    if team.pk not in user_of(request).team_ids(role):
        raise PermissionDenied(LACKING.format(role))


class VisibleRows(GenericViewSet[Row]):
    """Rows that the user may not see do not exist: they answer 404."""

    lookup_value_regex = UUIDConverter.regex
    logged_as = ""
    """For an action that the audit log cannot judge by its method: "saw" or "exported"."""

    def get_queryset(self) -> QuerySet[Row]:
        rows: Any = super().get_queryset()
        is_schema = getattr(self, "swagger_fake_view", False)
        return rows.none() if is_schema else rows.visible_to(user_of(self.request))  # type: ignore[no-any-return]
