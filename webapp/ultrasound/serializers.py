from typing import Any

from drf_spectacular.utils import extend_schema_field
from pydantic import ValidationError
from rest_framework import serializers

from inference.ultrasound.clip import Region
from inference.ultrasound.drawing import Fit
from inference.ultrasound.landmarks import MOST, Landmark
from webapp.jobs.api import JobSerializer
from webapp.studies.api.serializers import SeriesSerializer
from webapp.ultrasound.models import Clip, Placement
from webapp.uploads.api import FilesSerializer


@extend_schema_field(Landmark)  # type: ignore[arg-type]
class LandmarkField(serializers.JSONField):
    def to_internal_value(self, data: Any) -> Any:
        try:
            return Landmark.model_validate(data)
        except ValidationError as error:
            raise serializers.ValidationError(
                "A landmark has a frame, a pixel of two numbers and a point_ras_mm of three."
            ) from error


@extend_schema_field(Region)  # type: ignore[arg-type]
class RegionField(serializers.JSONField):
    pass


@extend_schema_field(Fit)  # type: ignore[arg-type]
class FitField(serializers.JSONField):
    pass


class ClipPlacementSerializer(serializers.ModelSerializer[Placement]):
    series = serializers.UUIDField(source="segmentation.series_id", read_only=True)
    author = serializers.CharField(source="author.display_name", read_only=True)
    job = JobSerializer(read_only=True, allow_null=True)
    landmarks = serializers.ListField(child=LandmarkField(), read_only=True)
    fit = FitField(read_only=True, allow_null=True, help_text="Once the job has succeeded")

    class Meta:
        model = Placement
        fields = read_only_fields = [
            *("id", "clip", "series", "segmentation", "author", "job", "landmarks", "fit"),
            "created_at",
        ]


class ClipSerializer(serializers.ModelSerializer[Clip]):
    regions = serializers.ListField(
        child=RegionField(), read_only=True, help_text="Outside them there are no millimetres"
    )
    notes = serializers.ListField(child=serializers.CharField(), read_only=True)
    placements = ClipPlacementSerializer(many=True, read_only=True)

    class Meta:
        model = Clip
        fields = read_only_fields = [
            *("id", "study", "name", "summary", "width", "height", "frame_count", "tracked_count"),
            *("regions", "notes", "volume", "placements", "created_at"),
        ]


class NewClipsSerializer(FilesSerializer):
    study = serializers.UUIDField()


class PlaceSerializer(serializers.Serializer[Any]):
    series = serializers.UUIDField(help_text="A segmented CT of the same patient")
    landmarks = serializers.ListField(
        child=LandmarkField(),
        max_length=MOST,
        required=False,
        help_text="Three or more. Without them, a sweep starts from its tracked pose",
    )


class TargetSerializer(serializers.Serializer[Any]):
    """A CT that a clip can be placed in."""

    series = SeriesSerializer(source="*")
    date = serializers.DateField(source="study.date", allow_null=True)
