"""Patients and their studies."""

from django.db.models import Prefetch, Q
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.access import VisibleRows, user_of
from webapp.core.api import validated
from webapp.jobs.api import started, starts_job
from webapp.jobs.models import Job
from webapp.studies.api import serializers
from webapp.studies.api.views import SERIES, Readable
from webapp.studies.models import Patient, Study, folded

PAGE = OpenApiParameter("page", int)


def searched_for(request: Request) -> Q:
    words = folded(validated(serializers.SearchSerializer, request)["text"]).split()
    return Q(*(("search_text__contains", word) for word in words))


class PatientViewSet(
    Readable, mixins.UpdateModelMixin, mixins.DestroyModelMixin, VisibleRows[Patient]
):
    """Deleting a patient deletes their studies and files."""

    queryset, serializer_class = Patient.objects.all(), serializers.PatientSerializer

    @extend_schema(request=serializers.MergeSerializer)
    @action(["post"], detail=True)
    def merge(self, request: Request, pk: str) -> Response:
        """Move this patient's studies to another of the same team, and remove this one."""
        patient, into = self.get_object(), validated(serializers.MergeSerializer, request)["into"]
        others = self.get_queryset().filter(team=patient.team_id).exclude(pk=patient.pk)
        remaining = get_object_or_404(others, pk=into)
        remaining.absorb(patient)
        return Response(self.get_serializer(remaining).data)


class StudyViewSet(Readable, mixins.DestroyModelMixin, VisibleRows[Study]):
    serializer_class = serializers.StudySerializer
    queryset = (
        Study.objects.select_related("patient")
        .prefetch_related(Prefetch("series", SERIES))
        .prefetch_related(Prefetch("jobs", Job.objects.filter(forgotten=False).defer("arguments")))
    )

    def perform_destroy(self, instance: Study) -> None:
        instance.remove()

    @extend_schema(
        request=serializers.SearchSerializer,
        responses=serializers.StudySerializer(many=True),
        parameters=[PAGE],
    )
    @action(["post"], detail=False, logged_as="saw")
    def search(self, request: Request) -> Response:
        """By name, ID, date, description or accession. A POST keeps names out of URLs."""
        self.queryset = self.queryset.filter(searched_for(request))
        return self.list(request)

    @starts_job()
    @action(["post"], detail=True, logged_as="exported")
    def deidentify(self, request: Request, pk: str) -> Response:
        """Make a zip of the study's images without identities. The job's `file_url` has it."""
        return started(
            self.get_object().start("deidentify", "De-identified copy", user_of(request))
        )
