from django.db import transaction
from django.db.models import Prefetch
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from inference.refusal import Refusal
from webapp.accounts.access import TEAM, VisibleRows, team_of, user_of
from webapp.core.api import returns_file, validated
from webapp.core.downloads import download
from webapp.jobs.api import started, starts_job
from webapp.jobs.models import Job, announce
from webapp.studies.api import serializers
from webapp.studies.models import Approval, Mark, Segmentation, Series, result_issued
from webapp.uploads.intake import start_import
from webapp.uploads.models import Upload

SEGMENTATIONS = Segmentation.objects.select_related("series", "author", "approval__by")
SERIES = Series.objects.prefetch_related(Prefetch("segmentations", SEGMENTATIONS))


class Readable(mixins.ListModelMixin, mixins.RetrieveModelMixin):
    pass


def up_to_date(segmentation: Segmentation) -> Segmentation:
    if segmentation.outdated:
        raise Refusal("More slices have come since this version was made. Use a newer one.")
    return segmentation


class SeriesViewSet(Readable, VisibleRows[Series]):
    queryset, serializer_class = SERIES, serializers.SeriesSerializer

    @returns_file
    @action(detail=True, url_path=r"slabs/(?P<revision>\d+)/(?P<number>\d+)")
    def slab(self, request: Request, pk: str, revision: str, number: str) -> HttpResponseBase:
        """Raw little-endian voxels of some axial slices, laid out as `display` describes."""
        visible = Series.objects.visible_to(user_of(request))
        slabs = get_object_or_404(visible, pk=pk, revision=revision).volume["slabs"]
        if int(number) >= len(slabs):
            raise Http404
        return download(slabs[int(number)], gzipped=True)

    @extend_schema(responses=serializers.MarkSerializer(many=True))
    @action(detail=True, pagination_class=None, queryset=Series.objects.all())
    def marks(self, request: Request, pk: str) -> Response:
        marks = self.get_object().marks.select_related("author")
        return Response(serializers.MarkSerializer(marks, many=True).data)

    @starts_job()
    @action(["post"], detail=True)
    def segment(self, request: Request, pk: str) -> Response:
        study = self.get_object().study
        return started(study.start("segment", "Segmentation", user_of(request), series=pk))

    @starts_job(serializers.LabelsSerializer)
    @action(["post"], detail=True, parser_classes=[MultiPartParser])
    def labels(self, request: Request, pk: str) -> Response:
        """Add existing labels as a new version: 1 liver, 2 lesion, 3 vessel."""
        series, file = self.get_object(), validated(serializers.LabelsSerializer, request)["file"]
        upload = Upload.of(file, file.name, series.team)
        with transaction.atomic():
            job = start_import([upload], user_of(request), kind="labels", series=pk)
            series.study.jobs.add(job)
        return started(job)


class SegmentationViewSet(Readable, VisibleRows[Segmentation]):
    queryset, serializer_class = SEGMENTATIONS, serializers.SegmentationSerializer

    @returns_file
    @action(detail=True)
    def labels(self, request: Request, pk: str) -> HttpResponseBase:
        """NIfTI, on the scan's grid."""
        return download(str(self.get_object().labels.name), "labels.nii.gz")

    @returns_file
    @action(detail=True)
    def overlay(self, request: Request, pk: str) -> HttpResponseBase:
        """One byte a voxel, laid out as the series' `display` describes."""
        return download(str(up_to_date(self.get_object()).overlay.name), gzipped=True)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def approve(self, request: Request, pk: str) -> Response:
        with transaction.atomic():
            segmentation = up_to_date(self.get_object())
            by = {"by": user_of(request)}
            if Approval.objects.get_or_create(segmentation=segmentation, defaults=by)[1]:
                result_issued.send(Segmentation, segmentation=segmentation, approved=True)
                announce(segmentation.team_id)
        return self.retrieve(request)

    @starts_job(serializers.ExportSerializer)
    @action(["post"], detail=True, logged_as="exported")
    def export(self, request: Request, pk: str) -> Response:
        """Make a zip in one format. The job's `file_url` has it."""
        study = up_to_date(self.get_object()).series.study
        given = validated(serializers.ExportSerializer, request)
        return started(study.start("export", "Export", user_of(request), segmentation=pk, **given))


class MarkViewSet(Readable, mixins.DestroyModelMixin, VisibleRows[Mark]):
    """Points in a patient, which live sessions show and add to."""

    queryset, serializer_class = Mark.objects.select_related("author"), serializers.MarkSerializer

    def create(self, request: Request) -> Response:
        given, user = validated(serializers.MarkSerializer, request), user_of(request)
        series = get_object_or_404(Series.objects.visible_to(user), pk=given["series_id"])
        mark = series.add_mark(given["point_ras_mm"], user.pk)
        return Response(self.get_serializer(mark).data, status=201)


class SampleView(APIView):
    @starts_job(parameters=[TEAM, OpenApiParameter("kind", enum=["ct", "colon"])])
    def post(self, request: Request) -> Response:
        """Generate a synthetic abdomen, or a CT colonography, and import it like any scan."""
        colon = request.query_params.get("kind") == "colon"
        return started(
            Job.enqueue(
                "sample", team_of(request), "Synthetic sample", user_of(request), colon=colon
            )
        )
