from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from webapp.accounts.access import user_of
from webapp.datasets.models import Dataset, Entry, Item, Source, Version, parted
from webapp.jobs.api import JobSerializer
from webapp.jobs.models import Job
from webapp.uploads.api import FilesSerializer


def part_url(item_id: int, role: str) -> str:
    """Not by `reverse`, which is too slow to call for each picture of a page."""
    return f"/api/items/{item_id}/{role}/"


class SummarySerializer(serializers.Serializer[Any]):
    items = serializers.IntegerField()
    removed = serializers.IntegerField()
    groups = serializers.IntegerField(help_text="Patients or videos")
    splits = serializers.DictField(child=serializers.IntegerField())
    tags = serializers.DictField(child=serializers.IntegerField())
    sources = serializers.DictField(child=serializers.IntegerField())


class AuditSerializer(serializers.Serializer[Any]):
    accepted = serializers.IntegerField(help_text="Frames decided on the model's word")
    sample = serializers.IntegerField()
    audited = serializers.IntegerField()
    wrong = serializers.IntegerField()
    bound = serializers.FloatField(
        allow_null=True, help_text="On the error rate, at 95% confidence"
    )


class CleansingReportSerializer(serializers.Serializer[Any]):
    campaign = serializers.CharField()
    frames = serializers.IntegerField()
    removed = serializers.IntegerField()
    reasons = serializers.DictField(child=serializers.IntegerField())
    decided_by = serializers.DictField(child=serializers.IntegerField())
    alpha = serializers.DictField(child=serializers.FloatField(allow_null=True))
    audit = AuditSerializer(allow_null=True)


class VersionSerializer(serializers.ModelSerializer[Version]):
    summary = SummarySerializer(read_only=True)
    report = CleansingReportSerializer(read_only=True, allow_null=True)
    number = serializers.IntegerField(read_only=True)
    author = serializers.CharField(source="created_by.display_name", default="", read_only=True)
    kind = serializers.ChoiceField(Dataset.Kind.choices, source="dataset.kind", read_only=True)

    class Meta:
        model = Version
        fields = read_only_fields = [
            *("id", "team", "dataset", "kind", "title", "number", "parent_number", "origin"),
            *("author", "created_at", "summary", "report"),
        ]


class SourceSerializer(serializers.ModelSerializer[Source]):
    suggested_crop = serializers.ListField(
        child=serializers.FloatField(), allow_null=True, read_only=True
    )

    class Meta:
        model = Source
        fields = read_only_fields = [
            "id",
            "name",
            "origin",
            "is_video",
            "synthetic",
            "suggested_crop",
        ]


class DatasetSerializer(serializers.ModelSerializer[Dataset]):
    versions = serializers.SerializerMethodField()
    cover_url = serializers.SerializerMethodField()

    class Meta:
        model = Dataset
        read_only_fields = ["id", "team", "created_at", "versions", "cover_url"]
        fields = [*read_only_fields, "name", "kind", "credit", "licence"]

    def validate_kind(self, kind: str) -> str:
        if isinstance(self.instance, Dataset) and kind != self.instance.kind:
            raise serializers.ValidationError("A dataset's kind cannot change.")
        return kind

    @extend_schema_field(VersionSerializer(many=True))
    def get_versions(self, dataset: Dataset) -> Any:
        return VersionSerializer(
            dataset.versions.filter(draft="").select_related("created_by"), many=True
        ).data

    def get_cover_url(self, dataset: Dataset) -> str | None:
        first = (latest := dataset.latest) and latest.entries.filter(removed=False).order_by(
            "item_id"
        ).first()
        return part_url(first.item_id, "thumbnail") if first else None


class DatasetDetailSerializer(DatasetSerializer):
    sources = serializers.SerializerMethodField()
    jobs = serializers.SerializerMethodField()
    may_delete = serializers.SerializerMethodField()

    class Meta(DatasetSerializer.Meta):
        fields = [*DatasetSerializer.Meta.fields, "sources", "jobs", "may_delete"]

    @extend_schema_field(SourceSerializer(many=True))
    def get_sources(self, dataset: Dataset) -> Any:
        return SourceSerializer(dataset.sources.filter(draft="").order_by("name"), many=True).data

    @extend_schema_field(JobSerializer(many=True))
    def get_jobs(self, dataset: Dataset) -> Any:
        jobs = Job.objects.visible_to(user_of(self.context["request"])).filter(datasets=dataset)
        return JobSerializer(jobs.filter(noteworthy=True)[:20], many=True).data

    def get_may_delete(self, dataset: Dataset) -> bool:
        return dataset.managed_by(user_of(self.context["request"]))


class ItemSerializer(serializers.ModelSerializer[Item]):
    urls = serializers.SerializerMethodField()
    model_suggests = serializers.SerializerMethodField()

    class Meta:
        model = Item
        fields = read_only_fields = [
            *("id", "name", "source", "group", "time_s", "width", "height", "sharpness"),
            *("duplicate", "model_suggests", "urls"),
        ]

    def get_urls(self, item: Item) -> dict[str, str]:
        return {role: part_url(item.pk, role) for role in item.parts}

    def get_model_suggests(self, item: Item) -> list[str]:
        return parted(item.suggested)


class EntrySerializer(serializers.ModelSerializer[Entry]):
    item = ItemSerializer(read_only=True)
    tags = serializers.SerializerMethodField()
    tagged_by = serializers.CharField(read_only=True, help_text="person, model, table, or empty")

    class Meta:
        model = Entry
        fields = read_only_fields = ["item", "split", "tags", "tagged_by", "removed"]

    def get_tags(self, entry: Entry) -> list[str]:
        return parted(entry.tags)


class GallerySerializer(serializers.Serializer[Any]):
    tag = serializers.CharField(required=False, help_text="As a person or a table gave it")
    suggested = serializers.CharField(required=False, help_text="A tag that the model suggests")
    source = serializers.UUIDField(required=False)  # type: ignore[assignment]
    split = serializers.CharField(required=False)
    least_sharpness = serializers.FloatField(required=False)
    most_sharpness = serializers.FloatField(required=False)
    show = serializers.ChoiceField(["kept", "removed", "duplicates"], default="kept")
    order = serializers.ChoiceField(["added", "sharpest", "blurriest"], default="added")


class ImportSerializer(FilesSerializer):
    folder = serializers.CharField(
        required=False, help_text="Or one on the server; superusers only"
    )
    interval_s = serializers.FloatField(
        default=1, min_value=0, max_value=3600, help_text="Between a video's samples"
    )
    triplets = serializers.BooleanField(
        default=False, help_text="Three consecutive frames a sample"
    )
    crop = serializers.BooleanField(default=False, help_text="Cut off borders and burnt-in text")
    group = serializers.CharField(
        default="",
        allow_blank=True,
        max_length=100,
        help_text="The one patient or video that all are from",
    )


class ApprovedSerializer(serializers.Serializer[Any]):
    segmentations = serializers.ListField(
        child=serializers.UUIDField(), default=list, help_text="All by default"
    )


class CropSerializer(serializers.Serializer[Any]):
    source = serializers.UUIDField()  # type: ignore[assignment]
    crop = serializers.ListField(
        child=serializers.FloatField(min_value=0, max_value=1),
        min_length=4,
        max_length=4,
        help_text="Left, top, right and bottom, as shares of the frame",
    )

    def validate_crop(self, crop: list[float]) -> list[float]:
        if not (crop[2] - crop[0] >= 0.05 and crop[3] - crop[1] >= 0.05):
            raise serializers.ValidationError("It must keep at least 5% of each side.")
        return crop


class SmokeSerializer(FilesSerializer):
    name = serializers.CharField(max_length=100, help_text="Of the new dataset of pairs")
    recipe = serializers.JSONField(
        default=dict, help_text="count, seed, side, lowest_grade, scattering, clip_frames"
    )


class FlightSerializer(serializers.Serializer[Any]):
    series = serializers.UUIDField()
    views = serializers.IntegerField(
        required=False, min_value=1, max_value=20_000, help_text="Scattered views; else the path"
    )
    point = serializers.ListField(
        child=serializers.FloatField(min_value=-1e5, max_value=1e5),
        min_length=3,
        max_length=3,
        required=False,
    )
