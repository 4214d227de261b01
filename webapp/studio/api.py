from pathlib import PurePosixPath
from typing import Any

from django.db import transaction
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from inference.refusal import Refusal
from webapp.accounts.access import TEAM, VisibleRows, team_of, user_of
from webapp.accounts.models import Role, User
from webapp.core.api import validated
from webapp.core.media_api import media_action, stored_media
from webapp.datasets.models import Dataset
from webapp.jobs.api import JobSerializer, started, starts_job
from webapp.registry.models import StoredModel
from webapp.studio.models import DESPECKLE, DESPECKLING, FILTER_TASKS, Conversion
from webapp.uploads.api import FilesSerializer, given_uploads
from webapp.uploads.intake import start_import


def filter_model(pk: object, user: User) -> StoredModel:
    model: StoredModel = get_object_or_404(StoredModel.objects.visible_to(user), pk=pk)
    if model.task not in FILTER_TASKS:
        raise Refusal(
            f"{model.name} is a {model.task} model. This needs a translation or desmoking model."
        )
    return model


class NewConversionSerializer(FilesSerializer):
    model = serializers.CharField(help_text=f"A model's id, or {DESPECKLE}")

    def validate_model(self, model: str) -> object:
        return model if model == DESPECKLE else serializers.UUIDField().run_validation(model)


class ConversionSerializer(serializers.ModelSerializer[Conversion]):
    job = JobSerializer(read_only=True, allow_null=True)
    has_source = serializers.BooleanField(source="source.name", read_only=True)

    class Meta:
        model = Conversion
        fields = read_only_fields = [
            "id",
            "name",
            "model_name",
            "synthetic",
            "suffix",
            "has_source",
            "job",
            "created_at",
        ]


class ForRatingSerializer(serializers.Serializer[Any]):
    study = serializers.ChoiceField(["realness", "reliability"])


class ConversionViewSet(
    mixins.ListModelMixin,
    mixins.RetrieveModelMixin,
    mixins.DestroyModelMixin,
    VisibleRows[Conversion],
):
    """Your own only. `suffix` is empty until the result is there."""

    queryset, serializer_class = Conversion.objects.select_related("job"), ConversionSerializer

    @extend_schema(
        request=NewConversionSerializer, responses={201: ConversionSerializer}, parameters=[TEAM]
    )
    def create(self, request: Request) -> Response:
        """Desmoke, despeckle or translate one image or video."""
        given, user = validated(NewConversionSerializer, request), user_of(request)
        model = None if given["model"] == DESPECKLE else filter_model(given["model"], user)
        team = model.team if model else team_of(request, *Role)
        with given_uploads(request, given, team, 1) as uploads:
            row = Conversion.objects.create(
                team=team,
                created_by=user,
                name=PurePosixPath(uploads[0].name).name,
                model=model,
                model_name=f"{model.name} ({model.sha256[:8]})" if model else DESPECKLING,
                job=start_import(uploads, user, kind="convert"),
            )
        return Response(ConversionSerializer(row).data, status=201)

    @media_action("files/(?P<role>source|result)")
    def file(self, request: Request, pk: str, role: str) -> HttpResponseBase:
        row = self.get_object()
        if not (name := getattr(row, role).name):
            raise Http404
        return stored_media(request, name, row.suffix)

    @starts_job(ForRatingSerializer)
    @action(["post"], detail=True)
    @transaction.atomic
    def rate(self, request: Request, pk: str) -> Response:
        """Copy clips or frames of it into a dataset of the team's, and open a study on them."""
        row, study = self.get_object(), validated(ForRatingSerializer, request)["study"]
        if row.suffix != ".mp4" or not row.source:
            raise Refusal("Only a converted video can be sent to a rating study.")
        name = f"{study.capitalize()} of {row.model_name}"[:100]
        kind = "clips" if study == "realness" else "pairs"
        dataset = Dataset.objects.create(
            team=row.team, created_by=row.created_by, name=name, kind=kind
        )
        return started(
            dataset.start(
                "for-rating",
                f"Preparing a {study} study",
                row.created_by,
                conversion=pk,
                study=study,
            )
        )
