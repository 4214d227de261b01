"""Setting up, trying out and checking on the ways in and out. Nothing here shows patient data."""

import os
import time
from pathlib import Path
from typing import Any, TypeVar

from django.conf import settings
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.generics import RetrieveUpdateAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ModelViewSet

from inference.refusal import Refusal
from webapp.accounts.access import VisibleRows, user_of
from webapp.core.chores import on_duty
from webapp.exchange import receiving, senders
from webapp.exchange.models import Destination, Inlet, Receiver, Route
from webapp.jobs.models import Job
from webapp.jobs.work import TryLater

R = TypeVar("R", bound=Route)
SUPERUSER_ONLY = "Only a superuser can set the server's paths and hosts."
COMMON = ["id", "team", "team_name", "name", "kind", "enabled", "path", "ae_title"]


class RouteSerializer(serializers.ModelSerializer[R]):
    needs: dict[str, list[str]]
    """The fields that each kind must have."""

    team_name = serializers.CharField(source="team.name", read_only=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        def value(field: str) -> Any:
            return attrs.get(field, getattr(self.instance, field, None))

        user, kind = user_of(self.context["request"]), value("kind")
        kinds = {kind, getattr(self.instance, "kind", kind)}
        if not user.is_superuser and kinds != {"email"}:
            raise PermissionDenied(SUPERUSER_ONLY)
        if value("team") not in user.administered_teams():
            raise PermissionDenied("You need the admin role in that team.")
        if missing := [field for field in self.needs[kind] if not value(field)]:
            raise serializers.ValidationError(dict.fromkeys(missing, "This is required."))
        if kind == "folder":
            self._check_folder(Path(value("path")))
        if kind == "dicom" and self.Meta.model is Inlet:
            twins = Inlet.objects.filter(ae_title=value("ae_title"), address=value("address"))
            if twins.exclude(pk=value("pk")).exists():
                raise serializers.ValidationError({"ae_title": "This sender is already known."})
        return attrs

    def _check_folder(self, path: Path) -> None:
        """Overlapping folders would feed results back in, or give one team another's scans."""
        others: list[Route] = [*Inlet.objects.filter(kind="folder")]
        if self.Meta.model is Inlet:
            others += Destination.objects.filter(kind="folder")
        used = [settings.DATA, *(Path(other.path) for other in others if other != self.instance)]
        if not path.is_absolute():
            raise serializers.ValidationError({"path": "Give the whole path on the server."})
        for ours, theirs in ((path.resolve(), other.resolve()) for other in used):
            if ours.is_relative_to(theirs) or theirs.is_relative_to(ours):
                raise serializers.ValidationError(
                    {"path": "This overlaps a folder already in use."}
                )


class InletSerializer(RouteSerializer[Inlet]):
    needs = {"folder": ["path"], "dicom": ["ae_title", "address"]}
    failed_imports = serializers.SerializerMethodField()

    class Meta:
        model = Inlet
        fields = [*COMMON, "address", "quiet_s", "problem", "last_received_at", "failed_imports"]

    def get_failed_imports(self, inlet: Inlet) -> int:
        failed = Job.objects.filter(team=inlet.team_id, state=Job.State.FAILED)
        return failed.filter(arguments__sender=inlet.name).count()


class DeliverySerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = read_only_fields = ["id", "state", "stage", "error", "created_at", "due_at"]


class DestinationSerializer(RouteSerializer[Destination]):
    needs = {"folder": ["path"], "dicom": ["host", "port", "ae_title"], "email": ["email"]}
    delivered = serializers.SerializerMethodField()
    undelivered = serializers.SerializerMethodField(help_text="Waiting or failed, newest first")

    class Meta:
        model = Destination
        fields = [*COMMON, "host", "port", "email", "approved_only", "delivered", "undelivered"]

    def get_delivered(self, destination: Destination) -> int:
        return destination.deliveries.filter(state=Job.State.SUCCEEDED).count()

    @extend_schema_field(DeliverySerializer(many=True))
    def get_undelivered(self, destination: Destination) -> Any:
        return DeliverySerializer(destination.undelivered()[:20], many=True).data


class ReceiverSerializer(serializers.ModelSerializer[Receiver]):
    class Meta:
        model = Receiver
        fields = ["enabled", "ae_title", "address", "port", "problem"]


class OutcomeSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField()


describes_outcome = extend_schema(request=None, responses=OutcomeSerializer)


class RouteViewSet(VisibleRows[R], ModelViewSet[R]):
    pagination_class = None

    def perform_destroy(self, instance: R) -> None:
        if not user_of(self.request).is_superuser and getattr(instance, "kind", "") != "email":
            raise PermissionDenied(SUPERUSER_ONLY)
        instance.delete()


class InletViewSet(RouteViewSet[Inlet]):
    queryset, serializer_class = Inlet.objects.all(), InletSerializer

    @describes_outcome
    @action(["post"], detail=True)
    def test(self, request: Request, pk: str) -> Response:
        inlet, receiver = self.get_object(), Receiver.get()
        if inlet.kind == Inlet.Kind.FOLDER:
            if not (Path(inlet.path).is_dir() and os.access(inlet.path, os.R_OK | os.X_OK)):
                raise Refusal(f"The folder {inlet.path} does not exist or cannot be read.")
            return Response({"detail": "The folder can be read."})
        if receiver.problem or not receiver.enabled:
            raise Refusal(receiver.problem or "The DICOM receiver is switched off.")
        where = f"{receiver.ae_title} on port {receiver.port}"
        return Response({"detail": f"Listening. Send a C-ECHO from the scanner to {where}."})


class DestinationViewSet(RouteViewSet[Destination]):
    queryset, serializer_class = Destination.objects.all(), DestinationSerializer

    @describes_outcome
    @action(["post"], detail=True)
    def test(self, request: Request, pk: str) -> Response:
        try:
            return Response({"detail": senders.try_out(self.get_object())})
        except TryLater as reason:
            raise Refusal(str(reason)) from reason

    @describes_outcome
    @action(["post"], detail=True)
    def retry(self, request: Request, pk: str) -> Response:
        """Send now whatever has failed or is waiting."""
        count = sum(job.retry() for job in self.get_object().undelivered())
        return Response({"detail": f"Sending {count} again."})


class ReceiverView(RetrieveUpdateAPIView[Receiver]):
    serializer_class = ReceiverSerializer

    def get_object(self) -> Receiver:
        user = user_of(self.request)
        may_read = self.request.method in SAFE_METHODS and user.administered_teams().exists()
        if not (user.is_superuser or may_read):
            raise PermissionDenied(SUPERUSER_ONLY)
        return Receiver.get()

    def perform_update(self, serializer: Any) -> None:
        receiver = serializer.save()
        if on_duty.is_set():
            receiving.follow_settings()
        else:
            time.sleep(1.5)  # The process that is on duty looks every second.
        receiver.refresh_from_db()
