"""The worklist: one line a study, read in a few light queries however many there are."""

from collections import Counter, defaultdict
from datetime import date, datetime
from typing import Any
from uuid import UUID

from django.db.models import F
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
from webapp.studies.models import Segmentation, Series, Study, merit_of

PAGE_SIZE, COUNTED_AHEAD = 25, 100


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
    series, versions = defaultdict(list), defaultdict(list)
    for row in _series(ids):
        series[row["study"]].append(row)
    current = Segmentation.objects.filter(series__study__in=ids, revision=F("series__revision"))
    for version in current.values("series", "report", "approval"):
        versions[version["series"]].append(version)
    jobs = Job.objects.filter(studies__in=ids, kind="segment", forgotten=False).reverse()
    latest = {job["studies"]: job for job in jobs.values("studies", *ListedJob.model_fields)}
    lines = []
    studies = Study.objects.filter(pk__in=ids)
    clips = Counter(studies.filter(clips__isnull=False).values_list("pk", flat=True))
    for study in studies.select_related("patient"):
        leading, version = _leading(series[study.pk], versions)
        lines.append(
            ListedStudy(
                **{name: getattr(study, name) for name in ("id", "date", "description")},
                synthetic=study.synthetic,
                created_at=study.created_at,
                patient=ListedPatient.model_validate(study.patient, from_attributes=True),
                series_count=len(series[study.pk]),
                clip_count=clips[study.pk],
                series=leading and ListedSeries(**leading, **leading["display"]),
                result=version and _result(version),
                segmenting=latest.get(study.pk),
            )
        )
    return lines


def _series(ids: list[UUID]) -> Any:
    shown = "id", "study", "description", "modality", "phase", "chosen_because"
    return Series.objects.filter(study__in=ids).values(*shown, display=F("volume__display"))


def _leading(series: list[Any], versions: dict[UUID, list[Any]]) -> tuple[Any, Any]:
    """`Study.leading_series` and its standing version. Model instances would double the time."""
    ranked = []
    for row in series:
        version = max(versions[row["id"]], key=lambda each: bool(each["approval"]), default=None)
        merit = merit_of(bool(version["approval"]), row["chosen_because"]) if version else ()
        ranked.append((merit, row, version))
    return max(ranked, key=lambda each: each[0], default=((), None, None))[1:]


def _result(version: dict[str, Any]) -> ListedResult:
    report = Report(**version["report"])
    return ListedResult(
        organ=report.structures[0],
        volume_text=report.volume_text(report.structures[0]),
        lesions=len(report.lesions),
        by_model=report.model is not None,
        approved=bool(version["approval"]),
    )
