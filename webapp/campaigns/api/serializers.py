from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from inference.cleansing.tags import DEFAULT_TAGS, MOST_TAGS, NO_TAG, tag_name
from webapp.accounts.access import user_of
from webapp.campaigns.models import Assignment, Campaign, Frame
from webapp.datasets.api.serializers import AuditSerializer, part_url
from webapp.datasets.models import Version, parted
from webapp.jobs.api import JobSerializer


class VersionField(serializers.PrimaryKeyRelatedField[Version]):
    def get_queryset(self) -> Any:
        request = self.context.get("request")
        return Version.objects.visible_to(user_of(request)) if request else Version.objects.none()


class TagSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=40)
    instructions = serializers.CharField(max_length=1000, allow_blank=True)

    def validate_name(self, name: str) -> str:
        if (name := tag_name(name)) in NO_TAG:
            raise serializers.ValidationError("A frame to keep simply has no tag.")
        return name


def default_tags() -> list[dict[str, str]]:
    return [{"name": name, "instructions": text} for name, text in DEFAULT_TAGS.items()]


class CampaignSerializer(serializers.ModelSerializer[Campaign]):
    version = VersionField(pk_field=serializers.UUIDField())
    version_title = serializers.CharField(source="version.title", read_only=True)
    dataset = serializers.UUIDField(source="version.dataset_id", read_only=True)
    owner = serializers.CharField(source="owner.display_name", read_only=True)
    tags = serializers.ListField(
        child=TagSerializer(), default=default_tags, min_length=1, max_length=MOST_TAGS
    )
    overlap = serializers.FloatField(default=0.1, min_value=0, max_value=1)
    overlap_annotators = serializers.IntegerField(default=2, min_value=2, max_value=10)
    batch_size = serializers.IntegerField(default=24, min_value=2, max_value=200)
    gold = serializers.IntegerField(
        default=0,
        min_value=0,
        max_value=2000,
        write_only=True,
        help_text="Drawn from frames that have tags",
    )
    frames = serializers.IntegerField(source="version.summary.items", read_only=True)
    decided = serializers.SerializerMethodField()
    may_manage = serializers.SerializerMethodField()
    jobs = serializers.SerializerMethodField()

    class Meta:
        model = Campaign
        read_only_fields = ["id", "team", "state", "published", "created_at"]
        fields = [
            *read_only_fields,
            *("name", "version", "version_title", "dataset", "owner", "tags", "overlap"),
            *(
                "overlap_annotators",
                "batch_size",
                "suggestions",
                "gold",
                "frames",
                "decided",
                "may_manage",
                "jobs",
            ),
        ]

    def validate_tags(self, tags: list[dict[str, str]]) -> list[dict[str, str]]:
        if len({tag.get("name") for tag in tags} - {None}) < len(tags):
            raise serializers.ValidationError("Each tag needs a name of its own.")
        return [{"instructions": ""} | tag for tag in tags]

    def get_decided(self, campaign: Campaign) -> int:
        """Disputed frames count too, or the number would tell an annotator when they disagree."""
        return campaign.frames.filter(
            state__in=set(Frame.State.values) - {Frame.State.WAITING}
        ).count()

    def get_may_manage(self, campaign: Campaign) -> bool:
        return campaign.managed_by(user_of(self.context["request"]))

    @extend_schema_field(JobSerializer(many=True))
    def get_jobs(self, campaign: Campaign) -> Any:
        return JobSerializer(
            (campaign.jobs.filter(noteworthy=True, forgotten=False))[:5], many=True
        ).data


class CampaignChangesSerializer(CampaignSerializer):
    class Meta(CampaignSerializer.Meta):
        fields = ["name", "tags", "batch_size"]


class LeasedFrameSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    thumbnail_url = serializers.CharField()
    picture_url = serializers.CharField()
    model_suggests = serializers.ListField(child=serializers.CharField(), allow_null=True)
    sharpness = serializers.FloatField()
    duplicate = serializers.BooleanField()
    time_s = serializers.FloatField(allow_null=True, help_text="If it is from a video")


class BatchSerializer(serializers.Serializer[Any]):
    besides = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=2**62), default=list, max_length=1000
    )


class AnswerSerializer(serializers.Serializer[Any]):
    frame = serializers.IntegerField(min_value=0, max_value=2**62)
    tags = serializers.ListField(
        child=serializers.CharField(max_length=40),
        allow_null=True,
        max_length=MOST_TAGS,
        help_text="Empty to keep the frame; null to undo",
    )
    unsure = serializers.BooleanField(default=False)
    comment = serializers.CharField(default="", allow_blank=True, max_length=1000)
    seconds = serializers.FloatField(default=0, min_value=0, max_value=600)
    sequence = serializers.IntegerField(
        min_value=1, max_value=2**62, help_text="Rises with each answer, as the time does"
    )


class AnswersSerializer(serializers.Serializer[Any]):
    answers = serializers.ListField(child=AnswerSerializer(), max_length=2000)


class StripFrameSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    item = serializers.IntegerField()
    time_s = serializers.FloatField()
    own = AnswerSerializer(allow_null=True)


class GivenAnswerSerializer(serializers.ModelSerializer[Assignment]):
    by = serializers.CharField(source="participant.name", read_only=True)
    tags = serializers.SerializerMethodField()

    class Meta:
        model = Assignment
        fields = read_only_fields = ["by", "tags", "unsure", "comment", "withdrawn"]

    def get_tags(self, answer: Assignment) -> list[str]:
        return parted(answer.tags)


class ReviewedFrameSerializer(serializers.ModelSerializer[Frame]):
    name = serializers.CharField(source="item.name", read_only=True)
    picture_url = serializers.SerializerMethodField()
    tags = serializers.SerializerMethodField()
    model_suggests = serializers.SerializerMethodField()
    answers = GivenAnswerSerializer(many=True, read_only=True)

    class Meta:
        model = Frame
        fields = read_only_fields = [
            "id",
            "name",
            "picture_url",
            "state",
            "gold",
            "audit",
            "tags",
            "model_suggests",
            "answers",
        ]

    def get_picture_url(self, frame: Frame) -> str:
        return part_url(frame.item_id, "picture")

    def get_tags(self, frame: Frame) -> list[str]:
        return parted(frame.tags)

    def get_model_suggests(self, frame: Frame) -> list[str]:
        return parted(frame.accepted or frame.suggested)


class AnnotatorSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    answered = serializers.IntegerField()
    leased = serializers.IntegerField()
    unsure = serializers.IntegerField()
    per_minute = serializers.FloatField(allow_null=True)
    gold = serializers.IntegerField()
    gold_right = serializers.IntegerField()


class ProgressSerializer(serializers.Serializer[Any]):
    states = serializers.DictField(child=serializers.IntegerField())
    annotators = AnnotatorSerializer(many=True)
    alpha = serializers.DictField(child=serializers.FloatField(allow_null=True))
    audit = AuditSerializer(allow_null=True)


class SettlementSerializer(serializers.Serializer[Any]):
    frame = serializers.IntegerField(min_value=0, max_value=2**62)
    tags = serializers.ListField(
        child=serializers.CharField(), allow_null=True, help_text="Null takes it back"
    )
    gold = serializers.BooleanField(default=False)


class ReassignSerializer(serializers.Serializer[Any]):
    annotator = serializers.IntegerField(min_value=0, max_value=2**62)
    to = serializers.IntegerField(required=False, allow_null=True, min_value=0, max_value=2**62)


class ReopenSerializer(serializers.Serializer[Any]):
    annotator = serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=2**62,
        help_text="Whose answers to have done again; else a closed campaign opens",
    )


class AcceptanceSerializer(serializers.Serializer[Any]):
    certainty = serializers.FloatField(default=0.95, min_value=0.5, max_value=1)
    sample = serializers.IntegerField(default=150, min_value=10, max_value=5000)
