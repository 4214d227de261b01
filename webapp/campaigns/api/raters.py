"""What a rater can do. They have no account: the link lets them in, and a cookie knows them again.

Items go by their place in the rater's own order, so no URL tells which set one is from.
"""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import ScopedRateThrottle

from inference.ratings import QUESTIONS
from webapp.accounts.models import digest_of
from webapp.campaigns import rating
from webapp.campaigns.api.studies import QuestionSerializer
from webapp.campaigns.models import Campaign, Participant
from webapp.core.api import OpenView, RawView, returns_file, validated
from webapp.core.downloads import media

COOKIE = "viscera_rater"
EXPIRED = "This link is wrong or has expired. Ask whoever sent it for a new one."


class KnockSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(max_length=100, help_text="From the link")
    join = serializers.BooleanField(default=False)
    name = serializers.CharField(default="", allow_blank=True, max_length=100)
    group = serializers.CharField(default="", allow_blank=True, max_length=60)


class RatingSerializer(serializers.Serializer[Any]):
    values = serializers.DictField(
        child=serializers.IntegerField(), help_text="An option's index for each question"
    )
    comment = serializers.CharField(default="", allow_blank=True, max_length=1000)


class ToRateSerializer(serializers.Serializer[Any]):
    is_clip = serializers.BooleanField()
    rating = RatingSerializer(allow_null=True)


class SittingSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField()
    groups = serializers.ListField(child=serializers.CharField())
    questions = QuestionSerializer(many=True)
    items = ToRateSerializer(many=True, allow_null=True, help_text="Null until you have joined")


class RaterView(OpenView):
    def study(self) -> Campaign:
        if study := Campaign.objects.filter(
            pk=self.kwargs["study"], link_expires_at__gt=timezone.now()
        ).first():
            return study
        raise NotFound(EXPIRED)

    def raters(self, secret: str = "") -> Any:
        return self.study().participants.filter(
            digest=digest_of(secret or self.request.COOKIES.get(COOKIE, ""))
        )

    def rater(self) -> Participant:
        return get_object_or_404(self.raters())  # type: ignore[no-any-return]


class SittingView(RaterView):
    throttle_classes, throttle_scope = [ScopedRateThrottle], "rating"

    @extend_schema(request=KnockSerializer, responses=SittingSerializer)
    def post(self, request: Request, study: str) -> Response:
        """See the study, or `join` it. Either way, what you have rated so far comes back."""
        given, found, secret = validated(KnockSerializer, request), self.study(), ""
        if not self.raters().exists():
            if not constant_time_compare(given["key"], found.link_secret):
                raise NotFound(EXPIRED)
            secret = rating.admit(found, given["name"], given["group"]) if given["join"] else ""
        items = None
        if rater := self.raters(secret).first():
            items = [
                {
                    "is_clip": "clip" in each.frame.item.parts,
                    "rating": each if each.answered else None,
                }
                for each in rater.assignments.select_related("frame__item").order_by("position")
            ]
        sitting = {
            "kind": found.kind,
            "groups": found.groups,
            "questions": QUESTIONS[found.kind],
            "items": items,
        }
        response = Response(SittingSerializer(sitting).data)
        if secret:
            lasting: Any = {"max_age": 365 * 86400, "secure": settings.SESSION_COOKIE_SECURE}
            response.set_cookie(
                COOKIE, secret, path=request.path, httponly=True, samesite="Strict", **lasting
            )
        return response


class RatingView(RaterView):
    @extend_schema(request=RatingSerializer, responses={204: None})
    @transaction.atomic
    def put(self, request: Request, study: str, position: int) -> Response:
        rater = self.rater()
        rating.rate(
            rater,
            get_object_or_404(rater.assignments, position=position),
            **validated(RatingSerializer, request),
        )
        return Response(status=204)


class RatedMediaView(RaterView, RawView):
    @returns_file
    def get(self, request: Request, study: str, position: int, role: str) -> HttpResponseBase:
        """`shown`, or in a reliability study also its `source`."""
        rater = self.rater()
        item = get_object_or_404(rater.assignments, position=position).frame.item
        beside = role == "source" and rater.campaign.kind == Campaign.Kind.RELIABILITY
        return media(request, *item.parts["reference" if beside else item.main_part])
