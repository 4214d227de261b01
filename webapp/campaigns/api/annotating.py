"""What an annotator can do. Nothing here tells of anyone else's answers."""

import threading

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.access import VisibleRows, user_of
from webapp.campaigns import leasing
from webapp.campaigns.api import serializers
from webapp.campaigns.models import Campaign, Frame
from webapp.core.api import validated
from webapp.datasets.api.serializers import part_url
from webapp.datasets.models import parted

COLUMNS = (
    "pk",
    "item_id",
    "suggested",
    "audit",
    "item__sharpness",
    "item__duplicate",
    "item__time_s",
)
WRITING = threading.Lock()
"""Hands over at once. Left to SQLite, writers poll ever more slowly, and some wait very long."""


class Annotating(VisibleRows[Campaign]):
    @extend_schema(
        request=serializers.BatchSerializer, responses=serializers.LeasedFrameSerializer(many=True)
    )
    @action(["post"], detail=True)
    def batch(self, request: Request, pk: str) -> Response:
        """Lease your next frames for 20 minutes. Asking again gives the same until you answer."""
        campaign = self.get_object()
        besides = validated(serializers.BatchSerializer, request)["besides"]
        participant = leasing.participant_of(campaign, user_of(request))
        with WRITING:
            leased = leasing.lease_batch(campaign, participant, besides)
        rows = {row[0]: row for row in Frame.objects.filter(pk__in=leased).values_list(*COLUMNS)}
        return Response(
            [
                {"id": frame, "sharpness": sharpness, "duplicate": duplicate, "time_s": time_s}
                | {f"{role}_url": part_url(item, role) for role in ("thumbnail", "picture")}
                # An audit checks the model, so the model must not prompt it.
                | {"model_suggests": parted(suggested) if suggested and not audit else None}
                for frame, item, suggested, audit, sharpness, duplicate, time_s in map(
                    rows.__getitem__, leased
                )
            ]
        )

    @extend_schema(request=serializers.AnswersSerializer, responses={204: None})
    @action(["post"], detail=True)
    def answers(self, request: Request, pk: str) -> Response:
        """Give, change or undo answers. Sending the same again changes nothing."""
        campaign = self.get_object()
        answers = validated(serializers.AnswersSerializer, request)["answers"]
        participant = leasing.participant_of(campaign, user_of(request))
        with WRITING:
            leasing.record(campaign, participant, answers)
        return Response(status=204)

    @extend_schema(responses=serializers.StripFrameSerializer(many=True))
    @action(detail=True, url_path=r"strip/(?P<frame>[0-9]{1,18})")
    def strip(self, request: Request, pk: str, frame: int) -> Response:
        """The frames of this one's video in order, with your own answers, to answer a range."""
        campaign = self.get_object()
        source = get_object_or_404(
            campaign.frames.exclude(item__time_s=None), pk=frame
        ).item.source_id
        frames = campaign.frames.filter(item__source=source).order_by("item__time_s")
        given = leasing.participant_of(campaign, user_of(request)).assignments.filter(
            answered=True, frame__item__source=source
        )
        own = {
            row["frame"]: row | {"tags": parted(row["tags"])}
            for row in given.values("frame", "tags", "unsure", "comment", "seconds", "sequence")
        }
        rows = frames.values_list("pk", "item_id", "item__time_s")
        return Response(
            [
                {"id": at, "item": item, "time_s": time_s, "own": own.get(at)}
                for at, item, time_s in rows
            ]
        )
