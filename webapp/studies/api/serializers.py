import math
from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from inference.export.results import Format
from inference.liver.corrections import paintable
from inference.liver.report import Report
from inference.volumes.structures import colour_of
from webapp.jobs.api import JobSerializer
from webapp.studies.models import Mark, Patient, Segmentation, Series, Study
from webapp.studies.stored_volume import Display


class PatientSerializer(serializers.ModelSerializer[Patient]):
    class Meta:
        model = Patient
        fields = ["id", "team", "identifier", "name", "display_name", "birth_date", "sex"]
        read_only_fields = ["team"]


class ApprovalSerializer(serializers.Serializer[Any]):
    by = serializers.CharField(source="by.display_name")
    at = serializers.DateTimeField()


class SegmentationSerializer(serializers.ModelSerializer[Segmentation]):
    study = serializers.UUIDField(source="series.study_id", read_only=True)
    author = serializers.CharField(source="author.display_name", allow_null=True, read_only=True)
    approval = ApprovalSerializer(allow_null=True, read_only=True)
    outdated = serializers.BooleanField(read_only=True, help_text="More slices have come since")
    report = serializers.SerializerMethodField()
    volume_texts = serializers.SerializerMethodField(help_text="Each volume as it must be shown")
    colours = serializers.SerializerMethodField(help_text="Of labels 1, 2, and so on")
    lesion_remarks = serializers.SerializerMethodField()
    labels_url = serializers.SerializerMethodField()

    class Meta:
        model = Segmentation
        fields = read_only_fields = [
            *("id", "study", "series", "version", "author", "approval", "outdated", "created_at"),
            *("report", "volume_texts", "lesion_remarks", "colours", "labels_url"),
        ]

    @extend_schema_field(Report)  # type: ignore[arg-type]
    def get_report(self, segmentation: Segmentation) -> Any:
        return Report(**segmentation.report).model_dump(mode="json")

    def get_volume_texts(self, segmentation: Segmentation) -> dict[str, str]:
        report = Report(**segmentation.report)
        return {structure: report.volume_text(structure) for structure in report.volumes_ml}

    def get_lesion_remarks(self, segmentation: Segmentation) -> list[str]:
        return Report(**segmentation.report).lesion_remarks()

    def get_colours(self, segmentation: Segmentation) -> list[list[int]]:
        return [
            list(colour_of(n + 1)) for n in range(len(paintable(Report(**segmentation.report))))
        ]

    def get_labels_url(self, segmentation: Segmentation) -> str:
        path = reverse("segmentation-labels", args=[segmentation.pk])
        return str(self.context["request"].build_absolute_uri(path))


class SeriesSerializer(serializers.ModelSerializer[Series]):
    display = serializers.SerializerMethodField()
    segmentations = SegmentationSerializer(many=True, read_only=True)
    standing = serializers.UUIDField(
        source="standing_segmentation.pk",
        allow_null=True,
        read_only=True,
        help_text="The version to show",
    )

    class Meta:
        model = Series
        fields = read_only_fields = [
            *("id", "study", "uid", "revision", "number", "description", "modality", "phase"),
            *("chosen_because", "display", "segmentations", "standing"),
        ]

    @extend_schema_field(Display)  # type: ignore[arg-type]
    def get_display(self, series: Series) -> Any:
        return series.volume["display"]


class StudySerializer(serializers.ModelSerializer[Study]):
    patient = PatientSerializer(read_only=True)
    series = SeriesSerializer(many=True, read_only=True)
    leading = serializers.UUIDField(
        source="leading_series.pk",
        allow_null=True,
        read_only=True,
        help_text="The series that speaks for the study",
    )
    jobs = JobSerializer(many=True, read_only=True)

    class Meta:
        model = Study
        fields = read_only_fields = [
            *("id", "team", "patient", "uid", "date", "description", "accession", "synthetic"),
            *("created_at", "series", "leading", "jobs"),
        ]


def point_field() -> serializers.ListField:
    coordinate = serializers.FloatField(min_value=-1e6, max_value=1e6, validators=[_finite])
    return serializers.ListField(child=coordinate, min_length=3, max_length=3)


def _finite(value: float) -> None:
    if math.isnan(value):
        raise serializers.ValidationError("A valid number is required.")


class MarkSerializer(serializers.ModelSerializer[Mark]):
    series = serializers.UUIDField(source="series_id")
    point_ras_mm = point_field()
    author = serializers.CharField(source="author.display_name", read_only=True)

    class Meta:
        model = Mark
        fields = ["id", "series", "point_ras_mm", "author", "created_at"]


class SearchSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(max_length=200, allow_blank=True)


class MergeSerializer(serializers.Serializer[Any]):
    into = serializers.UUIDField(help_text="The patient who remains")


class LabelsSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(help_text="NIfTI or DICOM SEG")


class ExportSerializer(serializers.Serializer[Any]):
    format = serializers.ChoiceField(["nifti", *map(str, Format)])
