"""What readers have left on a series, and a patient's history."""

from django.db.models import F
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from inference.refusal import Refusal
from webapp.accounts.access import VisibleRows, user_of
from webapp.core.api import returns_file, validated
from webapp.core.downloads import table_download
from webapp.reading.api.serializers import MeasurementSerializer, PlanSerializer, ReadingSerializer
from webapp.reading.models import MOST_MEASUREMENTS, Draft, Measurement, Plan
from webapp.reading.reporting import history_row
from webapp.studies.api.patients import StudyViewSet
from webapp.studies.api.serializers import StudySerializer
from webapp.studies.models import Patient, Series, Study


class SeriesReadingViewSet(VisibleRows[Series]):
    queryset = Series.objects.all()

    @extend_schema(responses=ReadingSerializer)
    @action(detail=True)
    def reading(self, request: Request, pk: str) -> Response:
        series = self.get_object()
        versions = {"segmentation__series": series, "segmentation__revision": series.revision}
        drafts = Draft.objects.filter(author=user_of(request), edits__0__isnull=False, **versions)
        found = {
            "measurements": series.measurements.select_related("author"),
            "plans": Plan.objects.filter(**versions).select_related("author"),
            "drafts": drafts.values_list("segmentation", flat=True),
        }
        return Response(ReadingSerializer(found).data)

    @extend_schema(request=MeasurementSerializer, responses={201: MeasurementSerializer})
    @action(["post"], detail=True)
    def measurements(self, request: Request, pk: str) -> Response:
        series, given = self.get_object(), validated(MeasurementSerializer, request)
        if series.measurements.count() >= MOST_MEASUREMENTS:
            raise Refusal(f"A series can have {MOST_MEASUREMENTS} measurements. Remove some first.")
        made = series.measurements.create(team_id=series.team_id, author=user_of(request), **given)
        return Response(MeasurementSerializer(made).data, status=201)


class MeasurementViewSet(mixins.DestroyModelMixin, VisibleRows[Measurement]):
    queryset, serializer_class = Measurement.objects.all(), MeasurementSerializer


class PlanViewSet(mixins.RetrieveModelMixin, mixins.DestroyModelMixin, VisibleRows[Plan]):
    queryset, serializer_class = Plan.objects.select_related("author"), PlanSerializer


class PatientHistoryViewSet(VisibleRows[Patient]):
    queryset, pagination_class = Patient.objects.all(), None

    @extend_schema(responses=StudySerializer(many=True))
    @action(detail=True)
    def studies(self, request: Request, pk: str) -> Response:
        """Oldest first."""
        context = self.get_serializer_context()
        return Response(StudySerializer(self._studies(), many=True, context=context).data)

    @returns_file
    @action(detail=True)
    def table(self, request: Request, pk: str) -> HttpResponse:
        """The volumes of every segmented series, as CSV."""
        rows = [
            history_row(series, version)
            for study in self._studies()
            for series in study.series.all()
            if (version := series.standing_segmentation)
        ]
        return table_download(rows, f"viscera-{pk[:8]}-volumes.csv")

    def _studies(self) -> list[Study]:
        studies = StudyViewSet.queryset.filter(patient=self.get_object())
        return list(studies.order_by(F("date").asc(nulls_last=True), "created_at"))
