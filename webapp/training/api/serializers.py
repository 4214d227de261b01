from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from inference.experiments import EXPERIMENTS
from inference.tasks import TASKS
from webapp.jobs.api import JobSerializer
from webapp.registry.current import current_model
from webapp.registry.models import Promotion, StoredModel
from webapp.training.models import Experiment, Run, Score
from webapp.uploads.api import FilesSerializer


def texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


def figures(**options: Any) -> serializers.DictField:
    return serializers.DictField(child=serializers.FloatField(), **options)


def tables() -> serializers.ListField:
    return serializers.ListField(child=serializers.ListField(child=texts()), read_only=True)


def inputs() -> serializers.DictField:
    ids = serializers.ListField(child=serializers.UUIDField(), max_length=20)
    return serializers.DictField(
        child=ids, help_text="Dataset versions for each of the task's inputs"
    )


class ModelNameSerializer(serializers.ModelSerializer[StoredModel]):
    class Meta:
        model = StoredModel
        fields = read_only_fields = ["id", "name", "sha256"]


class ValidationSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    value = serializers.FloatField()
    higher_is_better = serializers.BooleanField()
    others = figures(default=dict)
    step = serializers.IntegerField()


class CardRunSerializer(serializers.Serializer[Any]):
    command = serializers.CharField()
    steps = serializers.IntegerField()
    minutes = serializers.FloatField()
    device = serializers.CharField()
    validations = ValidationSerializer(many=True)


class CardSerializer(serializers.Serializer[Any]):
    task = serializers.CharField(help_text="The one that trained it")
    architecture = serializers.DictField()
    data = serializers.CharField()  # type: ignore[assignment]
    licence = serializers.CharField()
    runs = CardRunSerializer(many=True)
    metrics = serializers.DictField()


class StoredModelSerializer(serializers.ModelSerializer[StoredModel]):
    card = CardSerializer(read_only=True)
    lineage = ModelNameSerializer(many=True, read_only=True)
    current = serializers.SerializerMethodField()
    author = serializers.CharField(source="created_by.display_name", default="", read_only=True)

    class Meta:
        model = StoredModel
        fields = read_only_fields = [
            *("id", "team", "task", "name", "sha256", "origin", "bundled", "author", "created_at"),
            *("current", "card", "lineage"),
        ]

    def get_current(self, model: StoredModel) -> bool:
        return current_model(model.team, model.task) == model


class AdoptionSerializer(FilesSerializer):
    name = serializers.CharField(
        required=False,
        max_length=300,
        help_text="Or one in VISCERA_MODELS; or, for a superuser, a path or hf://OWNER/REPOSITORY",
    )
    task = serializers.ChoiceField(
        list(TASKS), required=False, help_text="Refuse a model for any other"
    )


class ReasonSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(max_length=2000)


class PromotionSerializer(serializers.ModelSerializer[Promotion]):
    model = ModelNameSerializer(read_only=True)
    replaced = ModelNameSerializer(read_only=True)
    by = serializers.CharField(source="by.display_name", read_only=True)

    class Meta:
        model = Promotion
        fields = read_only_fields = [
            "id",
            "team",
            "task",
            "model",
            "replaced",
            "reason",
            "by",
            "created_at",
        ]


class PresetSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    values = serializers.DictField()
    from_paper = texts(help_text="The settings whose values the paper states. The rest are ours")


class TaskSerializer(serializers.Serializer[Any]):
    name = serializers.ChoiceField(list(TASKS))
    title = serializers.CharField()
    registry = serializers.ChoiceField(
        list(TASKS), help_text="The task whose work its models do: itself, unless it is a baseline"
    )
    layout = serializers.CharField()
    download = serializers.CharField(help_text="What it fetches from the model hub")
    inputs = serializers.DictField(child=texts())
    settings = serializers.DictField(help_text="A JSON Schema")
    presets = PresetSerializer(many=True)
    current = ModelNameSerializer()
    rolls_back_to = ModelNameSerializer(allow_null=True)


class HistorySerializer(serializers.Serializer[Any]):
    step = serializers.IntegerField()
    seconds = serializers.FloatField()
    waited_seconds = serializers.FloatField()
    losses = serializers.ListField(child=figures())
    validations = ValidationSerializer(many=True)


class NewRunSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100, help_text="Of the model that it makes")
    task = serializers.ChoiceField(list(TASKS))
    inputs = inputs()
    preset = serializers.CharField(default="default")
    settings = serializers.DictField(default=dict, help_text="Changes to the preset")
    start = serializers.UUIDField(
        required=False, allow_null=True, help_text="A model to go on from"
    )


class RunSerializer(serializers.ModelSerializer[Run]):
    job = JobSerializer(read_only=True)
    start = ModelNameSerializer(read_only=True, allow_null=True)
    model = ModelNameSerializer(read_only=True, allow_null=True)
    history = HistorySerializer(read_only=True, allow_null=True)
    settings = serializers.DictField(read_only=True)
    picture_url = serializers.SerializerMethodField()

    class Meta:
        model = Run
        fields = read_only_fields = [
            *("id", "team", "name", "task", "preset", "settings", "data", "start", "paused", "job"),
            *("history", "picture_url", "model", "created_at"),
        ]

    def get_picture_url(self, run: Run) -> str | None:
        count = len(run.history["validations"]) if run.history else 0
        return f"{reverse('run-picture', args=[run.pk])}?validation={count}" if count else None


class NewScoreSerializer(serializers.Serializer[Any]):
    inputs = inputs()


class CaseSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    scores = figures()
    picture_url = serializers.CharField(allow_null=True)


class ScoreSerializer(serializers.ModelSerializer[Score]):
    job = JobSerializer(read_only=True)
    model = ModelNameSerializer(read_only=True)
    inputs = serializers.DictField(child=texts(), read_only=True)
    headline = figures(read_only=True, allow_null=True)
    tables = tables()
    cases = serializers.SerializerMethodField()

    class Meta:
        model = Score
        fields = read_only_fields = [
            "id",
            "model",
            "inputs",
            "data",
            "job",
            "headline",
            "tables",
            "cases",
            "created_at",
        ]

    @extend_schema_field(CaseSerializer(many=True))
    def get_cases(self, score: Score) -> list[dict[str, Any]]:
        return [
            {"name": case["name"], "scores": case["scores"]}
            | {"picture_url": case["picture"] and reverse("score-picture", args=[score.pk, at])}
            for at, case in enumerate(score.cases)
        ]


class ExperimentKindSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    download = serializers.CharField()
    inputs = serializers.DictField(child=texts())
    optional = texts()


class NewExperimentSerializer(NewScoreSerializer):
    name = serializers.ChoiceField(list(EXPERIMENTS))
    minutes = serializers.FloatField(
        min_value=0.001, max_value=10_000, help_text="For each variant"
    )
    most = serializers.IntegerField(
        required=False, min_value=2, help_text="Held-out items to score"
    )


class ExperimentSerializer(serializers.ModelSerializer[Experiment]):
    job = JobSerializer(read_only=True)
    tables = tables()
    notes = texts(read_only=True)
    sheet_url = serializers.SerializerMethodField()

    class Meta:
        model = Experiment
        fields = read_only_fields = [
            "id",
            "team",
            "name",
            "data",
            "minutes",
            "job",
            "tables",
            "notes",
            "sheet_url",
            "created_at",
        ]

    def get_sheet_url(self, row: Experiment) -> str | None:
        return reverse("experiment-sheet", args=[row.pk]) if row.sheet else None
