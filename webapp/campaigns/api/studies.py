"""Rating studies, for their owners."""

from typing import Any

from django.db import transaction
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from inference.ratings import QUESTIONS
from inference.refusal import Refusal
from webapp.accounts.access import VisibleRows
from webapp.campaigns import rating
from webapp.campaigns.api.serializers import VersionField
from webapp.campaigns.models import Campaign
from webapp.core.api import returns_file, validated
from webapp.core.downloads import table_download


class QuestionSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    text = serializers.CharField()
    options = serializers.ListField(child=serializers.CharField())


class LinkSerializer(serializers.Serializer[Any]):
    days = serializers.IntegerField(
        default=14, min_value=0, max_value=365, write_only=True, help_text="Until the link expires"
    )


class RatingStudySerializer(LinkSerializer, serializers.ModelSerializer[Campaign]):
    kind = serializers.ChoiceField(list(QUESTIONS))
    version = VersionField(pk_field=serializers.UUIDField())
    against = VersionField(
        pk_field=serializers.UUIDField(),
        required=False,
        allow_null=True,
        help_text="A second set to mix in",
    )
    per_rater = serializers.IntegerField(
        source="batch_size", default=10, min_value=1, max_value=500
    )
    groups = serializers.ListField(
        child=serializers.CharField(max_length=60), default=list, max_length=12
    )
    link = serializers.SerializerMethodField()
    raters = serializers.IntegerField(source="participants.count", read_only=True)
    questions = serializers.SerializerMethodField()

    class Meta:
        model = Campaign
        read_only_fields = ["id", "team", "created_at", "link_expires_at"]
        fields = [
            *read_only_fields,
            "name",
            "kind",
            "version",
            "against",
            "per_rater",
            "groups",
            "days",
            "link",
            "raters",
            "questions",
        ]

    def get_link(self, study: Campaign) -> str:
        return rating.link_of(study)

    @extend_schema_field(QuestionSerializer(many=True))
    def get_questions(self, study: Campaign) -> Any:
        return QuestionSerializer(QUESTIONS[study.kind], many=True).data


class EstimateSerializer(serializers.Serializer[Any]):
    value = serializers.FloatField()
    interval = serializers.ListField(
        child=serializers.FloatField(), allow_null=True, help_text="95%"
    )


class RatingResultSerializer(serializers.Serializer[Any]):
    question = serializers.CharField()
    condition = serializers.CharField()
    group = serializers.CharField()
    ratings = serializers.IntegerField()
    raters = serializers.IntegerField()
    mean = EstimateSerializer()
    shares = EstimateSerializer(many=True)


class RatingStudyViewSet(
    mixins.ListModelMixin,
    mixins.CreateModelMixin,
    mixins.RetrieveModelMixin,
    mixins.DestroyModelMixin,
    VisibleRows[Campaign],
):
    queryset = Campaign.objects.exclude(kind=Campaign.Kind.CLEANSING)
    serializer_class, pagination_class = RatingStudySerializer, None

    @transaction.atomic
    def perform_create(self, serializer: Any) -> None:
        given = serializer.validated_data
        version, against, days = given["version"], given.get("against"), given.pop("days")
        if against and against.team_id != version.team_id:
            raise Refusal("The two sets belong to different teams.")
        if against and (against.dataset.kind == "clips") != (version.dataset.kind == "clips"):
            raise Refusal("Raters could tell clips from stills. Choose two sets of one kind.")
        rating.open_study(serializer.save(team=version.team, owner=self.request.user), days)

    @extend_schema(request=LinkSerializer)
    @action(["post"], detail=True)
    def link(self, request: Request, pk: str) -> Response:
        """Replace the raters' link. With 0 days, the study closes."""
        rating.renew_link(self.get_object(), validated(LinkSerializer, request)["days"])
        return self.retrieve(request)

    @extend_schema(responses=RatingResultSerializer(many=True))
    @action(detail=True)
    def results(self, request: Request, pk: str) -> Response:
        return Response(rating.results(self.get_object()))

    @returns_file
    @action(detail=True)
    def table(self, request: Request, pk: str) -> HttpResponseBase:
        """Every rating as a CSV row."""
        rows = [
            {
                "rater": each.participant.name,
                "rater_id": each.participant_id,
                "group": each.participant.group,
            }
            | {
                "position": each.position + 1,
                "set": each.frame.condition,
                "file": each.frame.item.name,
            }
            | {**each.values, "comment": each.comment}
            for each in rating.ratings(self.get_object())
        ]
        return table_download(rows, "ratings.csv")

    @returns_file
    @action(detail=True, url_path="results-table")
    def results_table(self, request: Request, pk: str) -> HttpResponseBase:
        """The means and their intervals as CSV."""
        rows = [
            {key: row[key] for key in ("question", "condition", "group", "raters", "ratings")}
            | dict(
                zip(
                    ("mean", "low", "high"),
                    [row["mean"]["value"], *(row["mean"]["interval"] or [])],
                    strict=False,
                )
            )
            for row in rating.results(self.get_object())
        ]
        return table_download(rows, "results.csv")
