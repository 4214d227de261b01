from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from webapp.accounts import second_factor
from webapp.accounts.models import ApiToken, Invitation, Role, Team, User
from webapp.accounts.sittings import MUST_ENROL


def password_field() -> serializers.CharField:
    return serializers.CharField(max_length=1000, trim_whitespace=False)


def roles_field() -> serializers.ListField:
    return serializers.ListField(child=serializers.ChoiceField(Role.choices), max_length=len(Role))


class TeamSerializer(serializers.ModelSerializer[Team]):
    class Meta:
        model = Team
        fields = read_only_fields = ["id", "name"]


class MyTeamSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    roles = roles_field()


class PersonSerializer(serializers.ModelSerializer[User]):
    two_factor = serializers.SerializerMethodField()

    def get_two_factor(self, user: User) -> bool:
        return second_factor.is_enrolled(user)


class MeSerializer(PersonSerializer):
    teams = serializers.SerializerMethodField()
    must_enrol = serializers.SerializerMethodField(
        help_text="In two-factor sign-in, before all else"
    )
    has_password = serializers.BooleanField(source="has_usable_password", read_only=True)
    linked = serializers.SerializerMethodField(help_text="To the site's OpenID provider")
    idle_s = serializers.SerializerMethodField(help_text="A browser is signed out after this")

    class Meta:
        model = User
        fields = read_only_fields = [
            *("username", "display_name", "email", "is_superuser", "teams", "two_factor"),
            *("must_enrol", "has_password", "linked", "idle_s"),
        ]

    @extend_schema_field(MyTeamSerializer(many=True))
    def get_teams(self, user: User) -> list[dict[str, Any]]:
        teams: dict[Team, list[str]] = {}
        for membership in user.memberships.select_related("team").order_by("team__name", "pk"):
            teams.setdefault(membership.team, []).append(membership.role)
        return [{"id": team.pk, "name": team.name, "roles": roles} for team, roles in teams.items()]

    def get_must_enrol(self, user: User) -> bool:
        return bool(self.context["request"].session.get(MUST_ENROL))

    def get_linked(self, user: User) -> bool:
        return bool(user.provider_subject)

    def get_idle_s(self, user: User) -> float:
        return float(settings.IDLE_S)


class WaysInSerializer(serializers.Serializer[Any]):
    provider = serializers.CharField(allow_null=True, help_text="The OpenID provider's name")
    sends_email = serializers.BooleanField()


class CodeSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(
        max_length=40, default="", allow_blank=True, help_text="Two-factor"
    )


class CredentialsSerializer(CodeSerializer):
    username = serializers.CharField(max_length=150)
    password = password_field()


class KeySerializer(serializers.Serializer[Any]):
    key = serializers.CharField(max_length=200, help_text="The link's part after #")


class PasswordSerializer(KeySerializer, CodeSerializer):
    password = password_field()


class NewUserSerializer(KeySerializer):
    username = serializers.CharField(max_length=150, validators=[User.username_validator])
    password = password_field()
    first_name = serializers.CharField(max_length=150, default="", allow_blank=True)
    last_name = serializers.CharField(max_length=150, default="", allow_blank=True)


class SetupSerializer(NewUserSerializer):
    team = serializers.CharField(max_length=100)


class ForgottenSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=254, help_text="A user name or an email address")


class DepartureSerializer(serializers.Serializer[Any]):
    invitation = serializers.CharField(max_length=200, default="", allow_blank=True)


class LinkSerializer(serializers.Serializer[Any]):
    url = serializers.CharField()


class ProofSerializer(CodeSerializer):
    password = password_field()


class AccountChangeSerializer(ProofSerializer):
    new_password = serializers.CharField(max_length=1000, trim_whitespace=False, required=False)
    email = serializers.EmailField(max_length=254, allow_blank=True, required=False)


class RecoverySerializer(serializers.Serializer[Any]):
    codes = serializers.ListField(child=serializers.CharField())


class TokenSerializer(serializers.ModelSerializer[ApiToken]):
    class Meta:
        model = ApiToken
        fields = ["id", "name", "created_at", "used_on"]


class SecretSerializer(serializers.Serializer[Any]):
    token = serializers.CharField(help_text="Shown only now")


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    roles = roles_field()
    team_name = serializers.CharField(source="team.name", read_only=True)
    by = serializers.CharField(source="by.display_name", read_only=True)

    class Meta:
        model = Invitation
        fields = ["id", "team", "team_name", "email", "roles", "by", "created_at"]


class InvitedSerializer(LinkSerializer):
    emailed = serializers.BooleanField()


class RolesSerializer(serializers.Serializer[Any]):
    roles = roles_field()


class TeammateSerializer(PersonSerializer):
    roles = serializers.ListField(child=serializers.ChoiceField(Role.choices), read_only=True)
    locked = serializers.BooleanField(read_only=True)

    class Meta:
        model = User
        fields = read_only_fields = [
            *("id", "username", "display_name", "email", "is_active", "last_login"),
            *("roles", "two_factor", "locked"),
        ]
