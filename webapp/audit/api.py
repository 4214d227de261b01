from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from inference.refusal import Refusal
from webapp.accounts.access import VisibleRows, user_of
from webapp.audit.models import Event, identifier_digest
from webapp.audit.recording import record
from webapp.audit.requests import actor_of
from webapp.core.api import returns_file, validated
from webapp.core.downloads import table_download
from webapp.studies.models import Patient

MOST_EXPORTED = 200_000
LOOKUPS = {
    "username": "username__iexact",
    "action": "action",
    "since": "at__date__gte",
    "until": "at__date__lte",
}


class AuditQuerySerializer(serializers.Serializer[Any]):
    patient = serializers.UUIDField(required=False)
    identifier = serializers.CharField(max_length=200, required=False, help_text="A patient ID")
    username = serializers.CharField(max_length=150, required=False)
    action = serializers.ChoiceField(Event.Action.choices, required=False)
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)


class EventSerializer(serializers.ModelSerializer[Event]):
    patient_name = serializers.SerializerMethodField(help_text="For clinicians, until deletion")

    class Meta:
        model = Event
        fields = read_only_fields = [
            *("at", "team", "username", "device", "address", "action", "what", "patient"),
            "patient_name",
        ]

    def get_patient_name(self, event: Event) -> str | None:
        return self.context["names"].get(event.patient)  # type: ignore[no-any-return]


class AuditViewSet(VisibleRows[Event]):
    """For a team's clinicians and admins. POSTs keep patient IDs out of URLs."""

    queryset, serializer_class = Event.objects.all(), EventSerializer

    @extend_schema(
        request=AuditQuerySerializer,
        responses=EventSerializer(many=True),
        parameters=[OpenApiParameter("page", int)],
    )
    @action(["post"], detail=False)
    def search(self, request: Request) -> Response:
        page: Any = self.paginate_queryset(self._wanted())
        known = Patient.objects.visible_to(user_of(request))
        known = known.filter(pk__in={each.patient for each in page})
        record(actor_of(request), Event.Action.SAW, "audit log", known)
        names = {each.pk: each.display_name for each in known}
        rows = EventSerializer(page, many=True, context={"names": names})
        return self.get_paginated_response(rows.data)

    @returns_file
    @extend_schema(request=AuditQuerySerializer)
    @action(["post"], detail=False)
    def table(self, request: Request) -> HttpResponseBase:
        """As CSV, with patients by their id here and without their names."""
        columns = "at", "team__name", "username", "device", "address", "action", "what", "patient"
        rows = list(self._wanted().values(*columns)[: MOST_EXPORTED + 1])
        if not 0 < len(rows) <= MOST_EXPORTED:
            raise Refusal(f"A table holds 1 to {MOST_EXPORTED:,} events. Change the dates.")
        named = [{key.partition("__")[0]: str(row[key]) for key in columns} for row in rows]
        return table_download(named, "audit.csv")

    def _wanted(self) -> QuerySet[Event]:
        given, events = validated(AuditQuerySerializer, self.request), self.get_queryset()
        events = events.filter(**{LOOKUPS[key]: given[key] for key in LOOKUPS if key in given})
        if identifier := given.get("identifier"):
            # Also from before the ID was given or corrected.
            known = Event.objects.filter(identifier_digest=identifier_digest(identifier))
            events = events.filter(patient__in=known.values("patient"))
        if patient := given.get("patient"):
            merged = Patient.objects.filter(pk=patient).values_list("former_ids", flat=True)
            events = events.filter(Q(patient=patient) | Q(patient__in=merged.first() or []))
        return events
