"""Django's admin, for superusers only. It manages people and shows no patients."""

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from django.http import HttpRequest

from webapp.accounts.models import ApiToken, Membership, Team, User

admin.site.site_header = admin.site.site_title = "Viscera: users and teams"
admin.site.has_permission = lambda request: request.user.is_active and request.user.is_superuser  # type: ignore[method-assign]
admin.site.unregister(Group)


class Memberships(admin.TabularInline[Membership, User]):
    model, extra = Membership, 1


@admin.register(User)
class UsersWithRoles(UserAdmin[User]):
    inlines = [Memberships]
    list_display = ["username", "first_name", "last_name", "is_active", "is_superuser"]
    list_filter = ["is_active"]
    fieldsets = [
        (None, {"fields": ["username", "password", "first_name", "last_name", "email"]}),
        ("Access", {"fields": ["is_active", "is_superuser"]}),
    ]


@admin.register(Team)
class Teams(admin.ModelAdmin[Team]):
    inlines = [Memberships]

    def has_delete_permission(self, request: HttpRequest, obj: Team | None = None) -> bool:
        """It would take all the team's patients with it."""
        return False


@admin.register(ApiToken)
class Tokens(admin.ModelAdmin[ApiToken]):
    readonly_fields = ["user", "created_at"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
