from uuid import UUID

from django.db import transaction
from django.db.models import F, Prefetch
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from inference.refusal import Refusal
from inference.ultrasound.landmarks import check_landmarks
from inference.volumes.structures import is_liver
from webapp.accounts.access import TEAM, VisibleRows, team_of, user_of
from webapp.core.api import validated
from webapp.core.downloads import download
from webapp.core.media_api import media_action, stored_media
from webapp.jobs.api import started, starts_job
from webapp.jobs.models import Job, announce
from webapp.studies.api.views import SERIES
from webapp.studies.models import Series, Study
from webapp.ultrasound.models import Clip, Placement
from webapp.ultrasound.reels import Drawing, Timeline, timeline_of
from webapp.ultrasound.serializers import (
    ClipPlacementSerializer,
    ClipSerializer,
    NewClipsSerializer,
    PlaceSerializer,
    TargetSerializer,
)
from webapp.uploads.api import given_uploads
from webapp.uploads.intake import start_import

PLACEMENTS = Placement.objects.select_related("segmentation", "author", "job")


class ClipViewSet(
    mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, VisibleRows[Clip]
):
    """Ultrasound. It arrives as scans do, or is added here to a chosen study."""

    queryset = Clip.objects.prefetch_related(Prefetch("placements", PLACEMENTS))
    serializer_class = ClipSerializer

    @extend_schema(parameters=[OpenApiParameter("study", UUID)])
    def list(self, request: Request) -> Response:
        if study := request.query_params.get("study"):
            self.queryset = self.queryset.filter(
                study=serializers.UUIDField().run_validation(study)
            )
        return super().list(request)

    @starts_job(NewClipsSerializer)
    def create(self, request: Request) -> Response:
        """For videos, pictures and sweeps, which name no patient. DICOM goes by its header."""
        given, user = validated(NewClipsSerializer, request), user_of(request)
        study = get_object_or_404(Study.objects.visible_to(user), pk=given["study"])
        with given_uploads(request, given, study.team) as uploads:
            study.jobs.add(job := start_import(uploads, user, into_study=str(study.pk)))
        return started(job)

    @transaction.atomic
    def perform_destroy(self, instance: Clip) -> None:
        """With its files and its volume, and with its study if that holds nothing else."""
        study = instance.study
        instance.instances.all().delete()
        Series.objects.filter(pk=instance.volume_id).delete()  # type: ignore[misc]
        instance.delete()
        if not (study.clips.exists() or study.series.exists()):
            study.remove()
        announce(study.team_id)

    @starts_job(parameters=[TEAM])
    @action(["post"], detail=False)
    def sample(self, request: Request) -> Response:
        """Generate the synthetic abdomen with a cine loop and a tracked sweep, and import them."""
        team, user = team_of(request), user_of(request)
        return started(Job.enqueue("sample", team, "Ultrasound sample", user, ultrasound=True))

    @extend_schema(responses=Timeline)
    @action(detail=True)
    def timeline(self, request: Request, pk: str) -> HttpResponseBase:
        return _json(str(self.get_object().timeline))

    @media_action("reels/(?P<rendition>original|cleaned)")
    def reel(self, request: Request, pk: str, rendition: str) -> HttpResponseBase:
        """Motion JPEG. With `Range` and the timeline's offsets, any one frame is a JPEG file."""
        return stored_media(request, str(getattr(self.get_object(), rendition)))

    @extend_schema(responses=TargetSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def targets(self, request: Request, pk: str) -> Response:
        """The patient's CTs whose liver has been segmented, newest first."""
        found = _targets(self.get_object())
        return Response(TargetSerializer(found, many=True, context={"request": request}).data)

    @extend_schema(request=PlaceSerializer, responses={202: ClipPlacementSerializer})
    @action(["post"], detail=True)
    def place(self, request: Request, pk: str) -> Response:
        """Find where it lies in a CT. The placement has its `fit` once its job has succeeded."""
        clip, given, user = self.get_object(), validated(PlaceSerializer, request), user_of(request)
        series = next((each for each in _targets(clip) if each.pk == given["series"]), None)
        if not series or not (version := series.standing_segmentation):
            raise Refusal("That is not a CT of this patient whose liver has been segmented.")
        landmarks, poses = given.get("landmarks", []), timeline_of(clip).poses
        tracked = [number for number, pose in enumerate(poses) if pose]
        check_landmarks(landmarks, (clip.width, clip.height), clip.frame_count, tracked)
        with transaction.atomic():
            job = clip.study.start("place", "Placing ultrasound", user)
            series.study.jobs.add(job)
            placement = clip.placements.create(
                team=clip.team,
                segmentation=version,
                author=user,
                job=job,
                landmarks=[each.model_dump() for each in landmarks],
            )
        return Response(ClipPlacementSerializer(placement).data, status=202)


class PlacementViewSet(mixins.RetrieveModelMixin, mixins.DestroyModelMixin, VisibleRows[Placement]):
    """A poor fit has no drawing and no slices."""

    queryset, serializer_class = PLACEMENTS, ClipPlacementSerializer

    @extend_schema(responses=Drawing)
    @action(detail=True)
    def drawing(self, request: Request, pk: str) -> HttpResponseBase:
        """Each placed frame's pose in the CT, and its outlines."""
        return _json(str(self._good().overlays))

    @media_action("slices")
    def slices(self, request: Request, pk: str) -> HttpResponseBase:
        """The CT where each placed frame is, as Motion JPEG."""
        return stored_media(request, str(self._good().slices))

    def _good(self) -> Placement:
        if not (placement := self.get_object()).overlays:
            raise Http404
        return placement


def _targets(clip: Clip) -> list[Series]:
    own = SERIES.filter(study__patient=clip.study.patient_id).select_related("study")
    return [
        series
        for series in own.order_by(F("study__date").desc(nulls_last=True), "-created_at")
        if series.volume["display"]["hounsfield"]
        and (version := series.standing_segmentation)
        and is_liver(version.report["structures"])
    ]


def _json(name: str) -> HttpResponseBase:
    response = download(name, gzipped=True)
    response["Content-Type"] = "application/json"
    return response
