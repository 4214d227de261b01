from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.db.models import Prefetch
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response

from inference.refusal import Refusal
from webapp.accounts.access import user_of
from webapp.campaigns import progress, steering
from webapp.campaigns.api import serializers
from webapp.campaigns.api.annotating import Annotating
from webapp.campaigns.models import GOLD_FROM, Assignment, Campaign, Frame
from webapp.core.api import returns_file, validated
from webapp.core.downloads import table_download
from webapp.datasets.models import parted
from webapp.jobs.api import View, started, starts_job
from webapp.jobs.models import Job, announce


def does(request: Any = None) -> Callable[[View], View]:
    return extend_schema(request=request, responses={204: None})


class ReviewPages(PageNumberPagination):
    page_size = 12


class CampaignViewSet(
    mixins.ListModelMixin,
    mixins.CreateModelMixin,
    mixins.RetrieveModelMixin,
    mixins.UpdateModelMixin,
    mixins.DestroyModelMixin,
    Annotating,
):
    """Cleansing campaigns. All but listing, leasing and answering is for the owner and admins."""

    queryset, pagination_class = Campaign.objects.filter(kind=Campaign.Kind.CLEANSING), None
    http_method_names = ["get", "post", "patch", "delete"]

    def get_serializer_class(self) -> Any:
        return (
            serializers.CampaignChangesSerializer
            if self.action == "partial_update"
            else serializers.CampaignSerializer
        )

    @transaction.atomic
    def perform_create(self, serializer: Any) -> None:
        version, gold = serializer.validated_data["version"], serializer.validated_data.pop("gold")
        version.require("images", use="A cleansing campaign")
        if not version.summary["items"]:
            raise Refusal("This version has no frames left to look at.")
        if gold > (
            tagged := version.entries.filter(removed=False, tagged_by__in=GOLD_FROM).count()
        ):
            raise Refusal(f"Gold frames need people's or imported tags. Only {tagged} have them.")
        campaign = serializer.save(team=version.team, owner=self.request.user)
        campaign.start("campaign", "Preparing the campaign", campaign.owner, gold=gold)

    @transaction.atomic
    def perform_update(self, serializer: Any) -> None:
        campaign = self._managed()
        if "tags" in serializer.validated_data:
            campaign.require_open()
            steering.change_tags(campaign, serializer.validated_data["tags"])
        Campaign.objects.filter(pk=campaign.pk).update(**serializer.validated_data)
        serializer.instance.refresh_from_db()
        announce(campaign.team_id)

    @transaction.atomic
    def perform_destroy(self, instance: Campaign) -> None:
        for job in self._managed().jobs.all():
            job.forget()
        instance.delete()

    @extend_schema(responses=serializers.TagSerializer(many=True))
    @action(detail=False, url_path="default-tags")
    def default_tags(self, request: Request) -> Response:
        return Response(serializers.default_tags())

    @extend_schema(responses=serializers.ProgressSerializer)
    @action(detail=True)
    def progress(self, request: Request, pk: str) -> Response:
        campaign = self._managed()
        return Response(
            {"states": progress.states(campaign), "annotators": progress.annotators(campaign)}
            | {"alpha": progress.alphas(campaign), "audit": progress.audit(campaign)}
        )

    @extend_schema(
        parameters=[OpenApiParameter("state", enum=[*Frame.State.values, "gold"])],
        responses=serializers.ReviewedFrameSerializer(many=True),
    )
    @action(detail=True, pagination_class=ReviewPages)
    def frames(self, request: Request, pk: str) -> Response:
        """With everyone's answers. The disputed ones by default."""
        state = request.query_params.get("state", Frame.State.DISPUTED)
        frames = self._managed().frames.filter(
            **{"gold": True} if state == "gold" else {"state": state}
        )
        given = Assignment.objects.filter(answered=True).select_related("participant")
        frames = frames.select_related("item").prefetch_related(
            Prefetch("assignments", given, "answers")
        )
        page: Any = self.paginate_queryset(frames.order_by("pk"))  # type: ignore[arg-type]
        return self.get_paginated_response(
            serializers.ReviewedFrameSerializer(page, many=True).data
        )

    @returns_file
    @action(detail=True)
    def table(self, request: Request, pk: str) -> HttpResponseBase:
        """Every answer as a CSV row."""
        given = Assignment.objects.filter(
            participant__campaign=self._managed(), answered=True
        ).order_by("frame")
        columns = (
            "frame__item__name",
            "participant__name",
            "tags",
            "unsure",
            "comment",
            "withdrawn",
            "seconds",
        )
        rows = [
            dict(zip(("file", "annotator", *columns[2:]), row, strict=True))
            | {"tags": ";".join(parted(row[2]))}
            for row in given.values_list(*columns).iterator()
        ]
        return table_download(rows, "answers.csv")

    @does(serializers.SettlementSerializer)
    @action(["post"], detail=True)
    @transaction.atomic
    def settle(self, request: Request, pk: str) -> Response:
        """Give a frame's final tags. As `gold`, it also goes to every annotator as a check."""
        campaign, given = self._open(), validated(serializers.SettlementSerializer, request)
        steering.settle(
            campaign,
            get_object_or_404(campaign.frames, pk=given["frame"]),
            given["tags"],
            given["gold"],
        )
        return Response(status=204)

    @does(serializers.ReassignSerializer)
    @action(["post"], detail=True)
    @transaction.atomic
    def reassign(self, request: Request, pk: str) -> Response:
        campaign, given = self._open(), validated(serializers.ReassignSerializer, request)
        to = get_object_or_404(campaign.participants, pk=given["to"]) if given.get("to") else None
        steering.reassign(
            campaign, get_object_or_404(campaign.participants, pk=given["annotator"]), to
        )
        return Response(status=204)

    @does(serializers.ReopenSerializer)
    @action(["post"], detail=True)
    @transaction.atomic
    def reopen(self, request: Request, pk: str) -> Response:
        campaign = self._managed()
        if campaign.jobs.filter(kind="cleansed", state__in=Job.ACTIVE).exists():
            raise Refusal("The campaign is being published. Wait until that is done.")
        Campaign.objects.filter(pk=pk, state=Campaign.State.CLOSED).update(
            state=Campaign.State.OPEN
        )
        if annotator := validated(serializers.ReopenSerializer, request).get("annotator"):
            steering.reopen(campaign, get_object_or_404(campaign.participants, pk=annotator))
        announce(campaign.team_id)
        return Response(status=204)

    @does(serializers.AcceptanceSerializer)
    @action(["post", "delete"], detail=True)
    @transaction.atomic
    def acceptance(self, request: Request, pk: str) -> Response:
        """Take the model's word for the waiting frames of which it is sure, or take that back."""
        if request.method == "DELETE":
            steering.take_back_acceptance(self._open())
        else:
            steering.accept(self._open(), **validated(serializers.AcceptanceSerializer, request))
        return Response(status=204)

    @starts_job()
    @action(["post"], detail=True)
    @transaction.atomic
    def finish(self, request: Request, pk: str) -> Response:
        """Close the campaign, and publish the cleansed version with its report."""
        steering.check_finished(campaign := self._open())
        Campaign.objects.filter(pk=pk).update(state=Campaign.State.CLOSED)
        return started(
            campaign.start("cleansed", "Publishing the cleansed version", user_of(request))
        )

    def _managed(self) -> Campaign:
        campaign = self.get_object()
        if not campaign.managed_by(user_of(self.request)):
            raise PermissionDenied("Only the campaign's owner or an admin can do this.")
        return campaign

    def _open(self) -> Campaign:
        (campaign := self._managed()).require_open()
        return campaign
