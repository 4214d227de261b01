"""The worklist: one line a study, read in a few light queries however many there are."""

from collections import Counter
from datetime import date, datetime
from typing import Any
from uuid import UUID

from django.db.models import Prefetch
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import IntegerField

from inference.liver.report import Report
from webapp.accounts.access import VisibleRows, user_of
from webapp.accounts.models import Role
from webapp.core.api import validated
from webapp.jobs.models import Job
from webapp.studies.api.patients import searched_for
from webapp.studies.api.serializers import SearchSerializer
from webapp.studies.models import Segmentation, Series, Study

PAGE_SIZE, COUNTED_AHEAD = 25, 100
PARTS: tuple[Any, ...] = (
    Prefetch("series", Series.objects.defer("details", "survey")),
    Prefetch("series__segmentations", Segmentation.objects.select_related("approval")),
)


class WorklistQuerySerializer(SearchSerializer):
    page = IntegerField(min_value=1, max_value=10**6, default=1)


class ListedPatient(BaseModel):
    id: UUID
    display_name: str
    identifier: str
    birth_date: date | None
    sex: str


class ListedSeries(BaseModel):
    description: str
    modality: str
    phase: str
    slices: int
    step_mm: float


class ListedResult(BaseModel):
    organ: str
    volume_text: str
    lesions: int
    by_model: bool
    approved: bool


class ListedJob(BaseModel):
    id: UUID
    state: str
    progress: float
    stage: str
    error: str


class ListedStudy(BaseModel):
    id: UUID
    patient: ListedPatient
    date: date | None
    description: str
    synthetic: bool
    created_at: datetime
    series_count: int
    clip_count: int
    series: ListedSeries | None = Field(description="The one that speaks for the study")
    result: ListedResult | None
    segmenting: ListedJob | None = Field(description="The latest such job")


class Worklist(BaseModel):
    count: int = Field(description=f"It looks no further than {COUNTED_AHEAD} past this page")
    results: list[ListedStudy]


class WorklistViewSet(VisibleRows[Study]):
    queryset = Study.objects.all()

    @extend_schema(request=WorklistQuerySerializer, responses=Worklist)
    @action(["post"], detail=False, logged_as="saw")
    def search(self, request: Request) -> Response:
        """The newest studies that match all words of `text`, which may be empty."""
        skipped = (validated(WorklistQuerySerializer, request)["page"] - 1) * PAGE_SIZE
        # By number, so that the database reads its index in order and stops early.
        teams = list(user_of(request).team_ids(Role.CLINICIAN))
        found = self.get_queryset().filter(searched_for(request), team__in=teams)
        ids = list(
            found.values_list("pk", flat=True)[skipped : skipped + PAGE_SIZE + COUNTED_AHEAD]
        )
        listed = Worklist(count=skipped + len(ids), results=_lines(ids[:PAGE_SIZE]))
        return Response(listed.model_dump(mode="json"))


def _lines(ids: list[UUID]) -> list[ListedStudy]:
    jobs = Job.objects.filter(studies__in=ids, kind="segment", forgotten=False).reverse()
    latest = {job["studies"]: job for job in jobs.values("studies", *ListedJob.model_fields)}
    studies = Study.objects.filter(pk__in=ids)
    clips = Counter(studies.filter(clips__isnull=False).values_list("pk", flat=True))
    return [
        _line(study, clips[study.pk], latest.get(study.pk))
        for study in studies.select_related("patient").prefetch_related(*PARTS)
    ]


def _line(study: Study, clip_count: int, segmenting: Any) -> ListedStudy:
    series = study.leading_series
    version = series and series.standing_segmentation
    own = "id", "date", "description", "synthetic", "created_at"
    return ListedStudy(
        **{name: getattr(study, name) for name in own},
        patient=ListedPatient.model_validate(study.patient, from_attributes=True),
        series_count=len(study.series.all()),
        clip_count=clip_count,
        series=ListedSeries(**vars(series), **series.volume["display"]) if series else None,
        result=_result(version) if version else None,
        segmenting=segmenting,
    )


def _result(version: Segmentation) -> ListedResult:
    report = Report(**version.report)
    return ListedResult(
        organ=report.structures[0],
        volume_text=report.volume_text(report.structures[0]),
        lesions=len(report.lesions),
        by_model=report.model is not None,
        approved=hasattr(version, "approval"),
    )
