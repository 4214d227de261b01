from typing import Any

from django.db.models import Count
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.accounts.access import VisibleRows, user_of
from webapp.jobs.api import started, starts_job
from webapp.jobs.models import Job
from webapp.registry.current import current_model
from webapp.studies.models import Patient
from webapp.withdrawal.tracing import items_of, models_of, pseudonyms_of


class DerivedDatasetSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(source="source__dataset")
    name = serializers.CharField(source="source__dataset__name")
    items = serializers.IntegerField()


class DerivedModelSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    name = serializers.CharField()
    in_use = serializers.SerializerMethodField()

    def get_in_use(self, model: Any) -> bool:
        return bool(current_model(model.team, model.task) == model)


class DerivedSerializer(serializers.Serializer[Any]):
    datasets = DerivedDatasetSerializer(many=True)
    models = DerivedModelSerializer(many=True)


class WithdrawalViewSet(VisibleRows[Patient]):
    queryset = Patient.objects.all()

    @extend_schema(responses=DerivedSerializer)
    @action(detail=True)
    def derived(self, request: Request, pk: str) -> Response:
        """The datasets that hold de-identified items of this patient, and what learnt from them."""
        patient = self.get_object()
        known_as = pseudonyms_of(patient), patient.team_id
        datasets = items_of(*known_as).values("source__dataset", "source__dataset__name")
        found = {"datasets": datasets.annotate(items=Count("pk")), "models": models_of(*known_as)}
        return Response(DerivedSerializer(found).data)

    @starts_job()
    @action(["post"], detail=True)
    def withdraw(self, request: Request, pk: str) -> Response:
        """Take those items out of every version. The patient can be deleted without waiting."""
        patient, title = self.get_object(), "Withdrawing a patient from datasets"
        names = pseudonyms_of(patient)
        return started(
            Job.enqueue("withdraw", patient.team, title, user_of(request), pseudonyms=names)
        )
