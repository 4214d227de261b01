"""Who may join a session: a clinician of its team, or a device that one has paired."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http.cookie import parse_cookie
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import SessionAuthentication
from rest_framework.request import Request

from webapp.accounts.authentication import headers_of, user_for_scope
from webapp.accounts.models import User
from webapp.streams.models import Device, Session

COOKIE = "viscera_device"


@dataclass(frozen=True)
class Visitor:
    user: User
    device: Device | None = None

    @classmethod
    def of_device(cls, secret: str) -> "Visitor | None":
        device = Device.holding(secret)
        return (
            cls(device.approved_by, device)
            if device and device.approved_by and device.paired
            else None
        )

    @classmethod
    def of_scope(cls, scope: Any) -> "Visitor | None":
        if user := user_for_scope(scope):
            return cls(user)
        return cls.of_device(parse_cookie(headers_of(scope).get("cookie", "")).get(COOKIE, ""))

    @property
    def name(self) -> str:
        return self.device.name if self.device else self.user.display_name

    def sessions(self) -> QuerySet[Session]:
        visible: QuerySet[Session] = Session.objects.visible_to(self.user)
        return (
            visible.filter(team=self.device.team_id, kind=Session.Kind.HOLOGRAM)
            if self.device
            else visible
        )


class DeviceAuthentication(SessionAuthentication):
    """Only the session views use it, so everywhere else a device is anonymous."""

    def authenticate(self, request: Request) -> tuple[User, Device | None] | None:
        if (visitor := Visitor.of_device(request.COOKIES.get(COOKIE, ""))) is None:
            return None
        self.enforce_csrf(request)
        return visitor.user, visitor.device


class DeviceScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class, name = DeviceAuthentication, "device"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "apiKey", "in": "cookie", "name": COOKIE}
