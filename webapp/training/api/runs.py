from typing import Any

from django.db import transaction
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from inference.experiments import EXPERIMENTS, find_experiment
from inference.refusal import Refusal
from inference.splits import Split
from inference.tasks import find_task
from webapp.accounts.access import TEAM, VisibleRows, team_of, user_of
from webapp.accounts.models import Role
from webapp.core.api import returns_file, validated
from webapp.core.downloads import media
from webapp.core.media_api import stored_media
from webapp.jobs.models import Job, announce
from webapp.registry.models import StoredModel
from webapp.training.api import serializers
from webapp.training.inputs import checked, terms_of
from webapp.training.models import Experiment, Run, Score


class Kept(mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin):
    pass


class RunViewSet(Kept, VisibleRows[Run]):
    """Cancel a run through its job."""

    queryset = Run.objects.select_related("job").defer("picture")
    serializer_class = serializers.RunSerializer

    @extend_schema(
        request=serializers.NewRunSerializer,
        responses={201: serializers.RunSerializer},
        parameters=[TEAM],
    )
    @transaction.atomic
    def create(self, request: Request) -> Response:
        team, given = team_of(request, Role.ADMIN), validated(serializers.NewRunSerializer, request)
        entry, start = find_task(given["task"]), None
        fields = checked(given["inputs"], entry.inputs, team, entry.title, Split.TRAIN)
        settings = entry.settings_for(
            given["preset"], terms_of(fields["inputs"], team) | given["settings"]
        )
        if given.get("start"):
            start = get_object_or_404(StoredModel, team=team, pk=given["start"])
            if (own := start.card["task"]) != given["task"]:
                raise Refusal(f"{start.name} is a {own} model, not one for {given['task']}.")
        job = Job.enqueue("train", team, f"Training {given['name']}", user_of(request))
        fields |= {key: given[key] for key in ("name", "task", "preset")}
        run = Run.objects.create(
            team=team,
            job=job,
            created_by=job.created_by,
            start=start,
            settings=settings.model_dump(mode="json"),
            **fields,
        )
        return Response(self.get_serializer(run).data, status=201)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    @transaction.atomic
    def pause(self, request: Request, pk: str) -> Response:
        """It stops after the step in hand, with a checkpoint, and frees the machine."""
        run = self.get_object()
        if run.job.state not in Job.ACTIVE:
            raise Refusal("This run has already ended.")
        Run.objects.filter(pk=pk).update(paused=True)
        if run.job.state == Job.State.QUEUED:
            run.job.cancel()
        announce(run.team_id)
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    @transaction.atomic
    def resume(self, request: Request, pk: str) -> Response:
        """Go on from the last checkpoint, after a pause, a cancellation or a failure."""
        run = self.get_object()
        if run.job.state == Job.State.SUCCEEDED or run.job.forgotten:
            raise Refusal("This run has ended. Start a new one from its model.")
        Run.objects.filter(pk=pk).update(paused=False)
        run.job.retry()
        return self.retrieve(request)

    @returns_file
    @action(detail=True)
    def picture(self, request: Request, pk: str) -> HttpResponseBase:
        """A sample of the model's work at the last validation."""
        if not (picture := self.get_object().picture):
            raise Http404
        return HttpResponse(bytes(picture), "image/jpeg")


class ScoreViewSet(Kept, VisibleRows[Score]):
    queryset = Score.objects.select_related("job", "model")
    serializer_class = serializers.ScoreSerializer
    pagination_class = None

    @extend_schema(
        parameters=[OpenApiParameter("sha256", many=True, description="Only these models'")]
    )
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        if wanted := request.query_params.getlist("sha256"):
            self.queryset = self.queryset.filter(model__sha256__in=wanted)
        return super().list(request)

    @returns_file
    @action(detail=True, url_path=r"pictures/(?P<case>[0-9]{1,9})")
    def picture(self, request: Request, pk: str, case: str) -> HttpResponseBase:
        found = self.get_object().cases[int(case) :][:1]
        if not found or not found[0]["picture"]:
            raise Http404
        return media(request, *found[0]["picture"])


class ExperimentViewSet(Kept, VisibleRows[Experiment]):
    """The papers' comparisons, repeated on the team's data at equal budgets."""

    queryset = Experiment.objects.select_related("job")
    serializer_class = serializers.ExperimentSerializer

    @extend_schema(responses=serializers.ExperimentKindSerializer(many=True))
    @action(detail=False, pagination_class=None)
    def kinds(self, request: Request) -> Response:
        return Response(
            [
                {
                    "name": name,
                    "title": kind.title,
                    "download": kind.download,
                    "inputs": kind.inputs,
                    "optional": kind.optional,
                }
                for name, kind in EXPERIMENTS.items()
            ]
        )

    @extend_schema(
        request=serializers.NewExperimentSerializer,
        responses={201: serializers.ExperimentSerializer},
        parameters=[TEAM],
    )
    @transaction.atomic
    def create(self, request: Request) -> Response:
        team = team_of(request, Role.ADMIN)
        given = validated(serializers.NewExperimentSerializer, request)
        kind = find_experiment(given["name"])
        needed = (
            name for name in kind.inputs if given["inputs"].get(name) or name not in kind.optional
        )
        fields = checked(
            given["inputs"],
            {name: kind.inputs[name] for name in needed},
            team,
            kind.title,
            Split.TRAIN,
        )
        job = Job.enqueue("experiment", team, kind.title, user_of(request), most=given.get("most"))
        row = Experiment.objects.create(
            team=team,
            job=job,
            created_by=job.created_by,
            name=given["name"],
            minutes=given["minutes"],
            **fields,
        )
        return Response(self.get_serializer(row).data, status=201)

    @returns_file
    @action(detail=True)
    def sheet(self, request: Request, pk: str) -> HttpResponseBase:
        if not (name := self.get_object().sheet.name):
            raise Http404
        return stored_media(request, name, ".jpg")
