import hmac
import re
from base64 import b64encode
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import ScopedRateThrottle
from rest_framework.views import APIView
from rest_framework.viewsets import GenericViewSet

from inference.refusal import Refusal
from inference.streaming.messages import Protocol
from webapp.accounts.access import TEAM, VisibleRows, team_of, user_of
from webapp.accounts.api.entrance import EntranceView
from webapp.accounts.models import Role
from webapp.core.api import validated
from webapp.jobs.models import Job
from webapp.streams.access import COOKIE, DeviceAuthentication, Visitor
from webapp.streams.models import ACCESS_LASTS, CODE_LASTS, Device, Session
from webapp.studies.models import Series


class TurnSerializer(serializers.Serializer[Any]):
    urls = serializers.ListField(child=serializers.CharField())
    username = serializers.CharField()
    credential = serializers.CharField()


class SessionSerializer(serializers.ModelSerializer[Session]):
    host = serializers.CharField(source="host.display_name", read_only=True)
    series = serializers.UUIDField(source="series_id", allow_null=True, required=False)
    study = serializers.UUIDField(source="series.study_id", allow_null=True, read_only=True)
    patient = serializers.CharField(
        source="series.study.patient.display_name", allow_null=True, read_only=True
    )
    turn = serializers.SerializerMethodField(help_text="A relay for WebRTC, if the site has one")

    class Meta:
        model = Session
        fields = ["id", "kind", "team", "host", "series", "study", "patient", "turn", "created_at"]
        read_only_fields = ["team"]

    @extend_schema_field(TurnSerializer(allow_null=True))
    def get_turn(self, session: Session) -> dict[str, Any] | None:
        """A password that lapses, as coturn's `use-auth-secret` checks it."""
        if not settings.TURN_URLS:
            return None
        name = f"{int((timezone.now() + ACCESS_LASTS).timestamp())}:viscera"
        password = hmac.digest(settings.TURN_SECRET.encode(), name.encode(), "sha1")
        return {
            "urls": settings.TURN_URLS,
            "username": name,
            "credential": b64encode(password).decode(),
        }


class SessionViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, GenericViewSet[Session]):
    """Join one at the WebSocket /ws/sessions/{id}/. The list has holograms with someone in."""

    queryset, serializer_class = Session.objects.none(), SessionSerializer
    authentication_classes = [*APIView.authentication_classes, DeviceAuthentication]
    lookup_value_regex = VisibleRows.lookup_value_regex

    def get_queryset(self) -> QuerySet[Session]:
        sessions = self._visitor().sessions().select_related("host", "series__study__patient")
        return (
            sessions.filter(job__state__in=Job.ACTIVE, kind=Session.Kind.HOLOGRAM)
            if self.action == "list"
            else sessions
        )

    @extend_schema(parameters=[TEAM])
    def create(self, request: Request) -> Response:
        visitor, series = self._visitor(), None
        team = visitor.device and visitor.device.team
        given = validated(SessionSerializer, request)
        kind, wanted = given.get("kind", Session.Kind.HOLOGRAM), given.get("series_id")
        if kind != Session.Kind.HOLOGRAM and (
            visitor.device or bool(wanted) != (kind == Session.Kind.FLIGHT)
        ):
            raise Refusal(
                "A flight needs a series and a camera takes none. Both need a signed-in user."
            )
        if wanted:
            visible = Series.objects.visible_to(visitor.user)
            series = get_object_or_404(visible.filter(team=team) if team else visible, pk=wanted)
        team = (
            series.team
            if series
            else team or team_of(request, *(Role if kind == Session.Kind.CAMERA else ()))
        )
        session = Session.objects.create(kind=kind, team=team, host=visitor.user, series=series)
        return Response(SessionSerializer(session).data, status=201)

    def _visitor(self) -> Visitor:
        device = self.request.auth
        return Visitor(user_of(self.request), device if isinstance(device, Device) else None)


class PairingSerializer(serializers.ModelSerializer[Device]):
    paired = serializers.BooleanField(read_only=True)

    class Meta:
        model = Device
        fields = read_only_fields = ["code", "paired", "name", "expires_at"]


class PairingView(EntranceView):
    """The device's side of pairing."""

    throttle_scope = "pairing"

    def get_throttles(self) -> list[Any]:
        return [] if self._device() else super().get_throttles()

    @extend_schema(request=None, responses=PairingSerializer)
    def post(self, request: Request) -> Response:
        """How this browser's pairing stands. If it has none, one begins."""
        if device := self._device():
            return Response(PairingSerializer(device).data)
        device, secret = Device.begin_pairing()
        response = Response(PairingSerializer(device).data)
        lasts, secure = CODE_LASTS + ACCESS_LASTS, settings.SESSION_COOKIE_SECURE
        response.set_cookie(COOKIE, secret, lasts, secure=secure, httponly=True, samesite="Lax")
        return response

    def _device(self) -> Device | None:
        device = Device.holding(self.request.COOKIES.get(COOKIE, ""))
        return device if device and (device.code or device.paired) else None


class DeviceSerializer(serializers.ModelSerializer[Device]):
    code = serializers.CharField(max_length=20, write_only=True, help_text="That the device shows")
    name = serializers.CharField(max_length=60)
    approved_by = serializers.CharField(source="approved_by.display_name", read_only=True)

    class Meta:
        model = Device
        fields = ["id", "code", "name", "approved_by", "expires_at"]
        read_only_fields = ["expires_at"]


class DeviceViewSet(mixins.ListModelMixin, mixins.DestroyModelMixin, VisibleRows[Device]):
    """Deleting a device ends its access, and its stream, at once."""

    queryset, serializer_class = Device.objects.order_by("-expires_at"), DeviceSerializer
    pagination_class, throttle_scope = None, "pairing"

    def get_queryset(self) -> QuerySet[Device]:
        return super().get_queryset() & Device.objects.unexpired()

    def get_throttles(self) -> list[Any]:
        return [ScopedRateThrottle()] if self.action == "create" else []

    @extend_schema(parameters=[TEAM])
    def create(self, request: Request) -> Response:
        """Approve the device that shows this code."""
        given, team = validated(DeviceSerializer, request), team_of(request)
        code = re.sub(r"[\s-]", "", given["code"]).upper()
        if (device := Device.objects.unexpired().filter(code=code).first()) is None:
            raise Refusal("No device is showing this code. Check it; codes last ten minutes.")
        device.code, device.name, device.team = None, given["name"], team
        device.approved_by, device.expires_at = user_of(request), timezone.now() + ACCESS_LASTS
        device.save()
        return Response(DeviceSerializer(device).data, status=201)


class ProtocolView(APIView):
    permission_classes = [AllowAny]

    @extend_schema(responses=Protocol)
    def get(self, request: Request) -> Response:
        """The JSON Schema of a session's WebSocket messages."""
        return Response(Protocol.model_json_schema())


def authority_certificate(request: HttpRequest) -> HttpResponse:
    """What a headset must trust if the site was started with --lan."""
    if not (path := settings.DATA / "tls" / "authority.crt").exists():
        raise Http404
    return HttpResponse(path.read_bytes(), "application/x-x509-ca-cert")
