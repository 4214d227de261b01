from typing import Any

from django.db import transaction
from django.db.models import RestrictedError
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ViewSet

from inference.models.locating import named_models
from inference.refusal import Refusal
from inference.sources import safe_path
from inference.splits import Split
from inference.tasks import TASKS, find_task, registry_of
from webapp.accounts.access import TEAM, VisibleRows, require_role, team_of, user_of
from webapp.accounts.models import Role
from webapp.core.api import returns_file, validated
from webapp.core.downloads import download
from webapp.jobs.api import started, starts_job
from webapp.jobs.models import Job
from webapp.registry import current
from webapp.registry.models import Promotion, StoredModel
from webapp.training.api import serializers
from webapp.training.inputs import checked
from webapp.training.models import Run, Score
from webapp.uploads.api import given_uploads
from webapp.uploads.intake import start_import


class TaskViewSet(ViewSet):
    @extend_schema(parameters=[TEAM], responses=serializers.TaskSerializer(many=True))
    def list(self, request: Request) -> Response:
        """What can be trained, with the settings from which a form is made."""
        team, tasks = team_of(request, *Role), []
        for name, entry in TASKS.items():
            presets = [
                {"name": key, "title": preset.title, "from_paper": list(preset.papers)}
                | {"values": entry.settings_for(key, {}).model_dump(mode="json")}
                for key, preset in entry.presets.items()
            ]
            last = current.last_promotion(team, registry := registry_of(name))
            tasks.append(
                {key: getattr(entry, key) for key in ("title", "layout", "download", "inputs")}
                | {"name": name, "settings": entry.settings.model_json_schema(), "presets": presets}
                | {
                    "registry": registry,
                    "current": current.current_model(team, registry),
                    "rolls_back_to": last and last.replaced,
                }
            )
        return Response(serializers.TaskSerializer(tasks, many=True).data)


class PromotionViewSet(mixins.ListModelMixin, VisibleRows[Promotion]):
    queryset, serializer_class = Promotion.objects.all(), serializers.PromotionSerializer

    @extend_schema(request=None, parameters=[TEAM])
    @action(["post"], detail=False, url_path=r"roll-back/(?P<task>[a-z-]+)")
    def roll_back(self, request: Request, task: str) -> Response:
        """Undo the task's last promotion."""
        undone = current.roll_back(
            team_of(request, Role.ADMIN), registry_of(task), user_of(request)
        )
        return Response(self.get_serializer(undone).data)


class ModelViewSet(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.DestroyModelMixin,
    VisibleRows[StoredModel],
):
    """Every member sees the team's models. Only admins change or download them."""

    queryset, serializer_class = StoredModel.objects.all(), serializers.StoredModelSerializer
    pagination_class = None

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        for team in user_of(request).teams_as(*Role):
            for task in dict.fromkeys(map(registry_of, TASKS)):
                current.bundled_model(team, task)
        return super().list(request)

    @starts_job(serializers.AdoptionSerializer, parameters=[TEAM])
    def create(self, request: Request) -> Response:
        """Take in a model file. A job checks it first."""
        team, user = team_of(request, Role.ADMIN), user_of(request)
        given = validated(serializers.AdoptionSerializer, request)
        if name := given.get("name"):
            if name not in named_models() and not user.is_superuser:
                raise PermissionDenied(
                    f"Choose from {', '.join(named_models())}. "
                    "Only a superuser can name a path or the hub."
                )
            return started(
                Job.enqueue("adopt", team, name, user, name=name, task=given.get("task"))
            )
        with given_uploads(request, given, team, 1) as uploads:
            return started(start_import(uploads, user, kind="adopt", task=given.get("task")))

    @transaction.atomic
    def perform_destroy(self, instance: StoredModel) -> None:
        self._administered()
        unfinished = Run.objects.filter(start=instance).exclude(job__state=Job.State.SUCCEEDED)
        if instance.bundled or unfinished.exists():
            raise Refusal("This model came with Viscera, or an unfinished run starts from it.")
        try:
            instance.delete()
        except RestrictedError as error:
            raise Refusal("This model has been in use, so it is kept with its results.") from error

    @returns_file
    @action(detail=True)
    def file(self, request: Request, pk: str) -> HttpResponseBase:
        model = self._administered()
        return download(str(model.file.name), f"{safe_path(model.name).name}.safetensors")

    @extend_schema(request=serializers.NewScoreSerializer, responses=serializers.ScoreSerializer)
    @action(["post"], detail=True)
    @transaction.atomic
    def evaluate(self, request: Request, pk: str) -> Response:
        """Score it on the versions' test split. A score that exists already is given back."""
        model, given = self._administered(), validated(serializers.NewScoreSerializer, request)
        entry = find_task(model.task)
        fields = checked(given["inputs"], entry.inputs, model.team, entry.title, Split.TEST)
        earlier = [each for each in model.scores.all() if each.inputs == fields["inputs"]]
        if score := next(iter(earlier), None):
            score.job.retry()
        else:
            job = Job.enqueue("score", model.team, f"Scoring {model.name}", user_of(request))
            score = Score.objects.create(
                team=model.team, model=model, job=job, created_by=job.created_by, **fields
            )
        return Response(serializers.ScoreSerializer(score).data)

    @extend_schema(request=serializers.ReasonSerializer, responses=serializers.PromotionSerializer)
    @action(["post"], detail=True)
    @transaction.atomic
    def promote(self, request: Request, pk: str) -> Response:
        """Put it in use. It and the current model must have been scored on the same data."""
        model = self._administered()
        reason = validated(serializers.ReasonSerializer, request)["reason"]
        rival = current.current_model(model.team, model.task)
        own, theirs = (
            [s.inputs for s in each.scores.all() if s.headline is not None]
            for each in (model, rival)
        )
        if rival != model and not any(inputs in theirs for inputs in own):
            raise Refusal(f"Compare it with {rival.name} first: score both on the same test split.")
        return Response(
            serializers.PromotionSerializer(current.promote(model, reason, user_of(request))).data
        )

    def _administered(self) -> StoredModel:
        model = self.get_object()
        require_role(self.request, model.team, Role.ADMIN)
        return model
