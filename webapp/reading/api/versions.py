"""Correcting a version, planning on it and reporting it."""

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.response import Response

from inference.liver.corrections import Edit, check_edits
from inference.liver.report import Report
from inference.planning.assessment import assess
from inference.planning.cuts import Cuts
from inference.planning.figures import Division
from inference.refusal import Refusal
from inference.reporting.table import rows_of
from webapp.accounts.access import VisibleRows, user_of
from webapp.core.api import returns_file
from webapp.core.downloads import table_download
from webapp.jobs.api import started, starts_job
from webapp.jobs.models import announce
from webapp.reading.api.serializers import (
    Correction,
    JsonText,
    PlanSerializer,
    Preview,
    Unsaved,
    parsed,
)
from webapp.reading.correcting import conflict
from webapp.reading.models import MOST_PLANS
from webapp.reading.planning import margins_as_displayed, specimen_of
from webapp.reading.reporting import case_of, file_name
from webapp.studies.api.views import up_to_date
from webapp.studies.models import Segmentation


class Conflict(APIException):
    status_code = 409


class VersionReadingViewSet(VisibleRows[Segmentation]):
    queryset, parser_classes = Segmentation.objects.select_related("series"), [JsonText]

    @extend_schema(responses=Unsaved)
    @action(detail=True, logged_as="saw")
    def draft(self, request: Request, pk: str) -> Response:
        """Your unsaved edits to this version."""
        draft = self.get_object().drafts.filter(author=user_of(request)).values("edits", "revision")
        return Response(draft.first() or {"edits": [], "revision": 0})

    @extend_schema(request=Unsaved, responses={204: None})
    @draft.mapping.put
    def keep_draft(self, request: Request, pk: str) -> Response:
        """Replace them, and count the revision up. 409 if they were changed from elsewhere."""
        version, given = self.get_object(), parsed(Unsaved, request)
        edits = _checked(given.edits, version)
        draft, _ = version.drafts.get_or_create(author=user_of(request), team_id=version.team_id)
        unchanged = version.drafts.filter(pk=draft.pk, revision=given.revision)
        if not unchanged.update(edits=edits, revision=given.revision + 1):
            raise Conflict("You have edited or saved this version in another window.")
        return Response(status=204)

    @starts_job(Correction)
    @action(["post"], detail=True)
    def correct(self, request: Request, pk: str) -> Response:
        """Save edits as a new version. 409 if there is a newer one than this."""
        version, given = self.get_object(), parsed(Correction, request)
        edits, newest = _checked(given.edits, version), str(given.supersede or version.pk)
        if problem := conflict(version.series, newest):
            raise Conflict(problem)
        study, user = version.series.study, user_of(request)
        return started(
            study.start("correct", "Correction", user, segmentation=pk, edits=edits, newest=newest)
        )

    @extend_schema(request=Cuts, responses=Division)
    @action(["post"], detail=True, logged_as="saw")
    def remnant(self, request: Request, pk: str) -> Response:
        """Only the volumes that some cuts leave and remove, quickly. Nothing is stored."""
        specimen = specimen_of(up_to_date(self.get_object()), parsed(Cuts, request))
        return Response(specimen.division().model_dump())

    @extend_schema(request=Cuts, responses=Preview)
    @action(["post"], detail=True, logged_as="saw")
    def resection(self, request: Request, pk: str) -> Response:
        """All that some cuts come to. Nothing is stored."""
        version = up_to_date(self.get_object())
        specimen = specimen_of(version, parsed(Cuts, request))
        runs = margins_as_displayed(specimen, version)
        return Response({"resection": assess(specimen).model_dump(), "margin_runs": runs})

    @extend_schema(request=Cuts, responses={201: PlanSerializer})
    @action(["post"], detail=True)
    def plans(self, request: Request, pk: str) -> Response:
        """Save a plan. From now on, this version's report and hologram show it."""
        version, cuts = up_to_date(self.get_object()), parsed(Cuts, request)
        if version.plans.count() >= MOST_PLANS:
            raise Refusal(f"A version can have {MOST_PLANS} plans. Remove some first.")
        resection = assess(specimen_of(version, cuts))
        resection.require_a_cut()
        plan = version.plans.create(
            team_id=version.team_id,
            author=user_of(request),
            cuts=cuts.model_dump(),
            resection=resection.model_dump(),
        )
        announce(version.team_id)
        return Response(PlanSerializer(plan).data, status=201)

    @starts_job()
    @action(["post"], detail=True, logged_as="exported")
    def report(self, request: Request, pk: str) -> Response:
        """Write the report as a PDF. The job's `file_url` has it."""
        study = up_to_date(self.get_object()).series.study
        return started(study.start("report", "Report", user_of(request), segmentation=pk))

    @returns_file
    @action(detail=True)
    def table(self, request: Request, pk: str) -> HttpResponse:
        """The report as CSV."""
        version = up_to_date(self.get_object())
        return table_download(rows_of(case_of(version)), file_name(version, "csv"))


def _checked(edits: list[Edit], version: Segmentation) -> list[object]:
    size = up_to_date(version).series.volume["display"]["dimensions"]
    check_edits(edits, Report(**version.report), size)
    return [edit.model_dump(mode="json") for edit in edits]
