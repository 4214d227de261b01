from collections.abc import Callable
from typing import Any, TypeVar

from django.http import Http404, HttpResponseBase
from django.urls import reverse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from inference.refusal import Refusal
from webapp.accounts.access import VisibleRows
from webapp.core.api import returns_file
from webapp.core.downloads import download
from webapp.jobs.models import Job

View = TypeVar("View", bound=Callable[..., Any])


class LeftOutSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    reason = serializers.CharField()


class JobResultSerializer(serializers.Serializer[Any]):
    studies = serializers.ListField(child=serializers.UUIDField(), required=False)
    jobs = serializers.ListField(child=serializers.UUIDField(), required=False)
    segmentation = serializers.UUIDField(required=False)
    version = serializers.UUIDField(required=False)
    model = serializers.UUIDField(required=False)
    notes = serializers.ListField(child=serializers.CharField(), required=False)
    left_out = LeftOutSerializer(many=True, required=False)


class JobSerializer(serializers.ModelSerializer[Job]):
    result = JobResultSerializer(read_only=True)
    file_url = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = read_only_fields = [
            *("id", "kind", "title", "state", "progress", "stage", "error", "result"),
            *("file_url", "created_at"),
        ]

    def get_file_url(self, job: Job) -> str | None:
        return reverse("job-file", args=[job.pk]) if job.file else None


class StartedSerializer(serializers.Serializer[Any]):
    job = serializers.UUIDField()


def started(job: Job) -> Response:
    return Response({"job": job.pk}, status=202)


def starts_job(request: Any = None, **more: Any) -> Callable[[View], View]:
    """Describes an endpoint that answers with `started`."""
    return extend_schema(request=request, responses={202: StartedSerializer}, **more)


class JobViewSet(
    mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, VisibleRows[Job]
):
    queryset, serializer_class = Job.objects.defer("arguments"), JobSerializer

    @extend_schema(
        parameters=[
            OpenApiParameter("kind", many=True),
            OpenApiParameter("noteworthy", bool, description="Omit those that simply succeeded"),
        ]
    )
    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        if kinds := request.query_params.getlist("kind"):
            self.queryset = self.queryset.filter(kind__in=kinds)
        if request.query_params.get("noteworthy") == "true":
            self.queryset = self.queryset.filter(noteworthy=True)
        return super().list(request)

    def perform_destroy(self, instance: Job) -> None:
        if whole := instance.how.part_of:
            raise Refusal(f"This job is part of its {whole}. Cancel it, or delete the {whole}.")
        instance.forget()

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        if not self.get_object().cancel():
            raise Refusal("This job has already ended.")
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def retry(self, request: Request, pk: str) -> Response:
        if not self.get_object().retry():
            raise Refusal("Only a failed or cancelled job can be tried again.")
        return self.retrieve(request)

    @returns_file
    @action(detail=True)
    def file(self, request: Request, pk: str) -> HttpResponseBase:
        job = self.get_object()
        if not job.file.name:
            raise Http404
        return download(job.file.name, job.result["file_name"])
