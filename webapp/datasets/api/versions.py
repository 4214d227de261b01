from typing import Any

from django.db import transaction
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response

from inference.smoke.settings import Recipe
from webapp.accounts.access import VisibleRows, user_of
from webapp.core.api import RawView, returns_file, validated
from webapp.core.downloads import media, table_download
from webapp.datasets.api import serializers
from webapp.datasets.api.datasets import delete_unless_used
from webapp.datasets.folders import row_of
from webapp.datasets.models import Dataset, Item, Version, joined
from webapp.jobs.api import started, starts_job
from webapp.uploads.api import given_uploads
from webapp.uploads.intake import attach

LOOKUPS = {
    "source": "item__source",
    "split": "split",
    "least_sharpness": "item__sharpness__gte",
    "most_sharpness": "item__sharpness__lte",
}
SHOWN = {
    "kept": {"removed": False},
    "removed": {"removed": True},
    "duplicates": {"item__duplicate": True},
}
ORDERS = {"added": [], "sharpest": ["-item__sharpness"], "blurriest": ["item__sharpness"]}


class GalleryPages(PageNumberPagination):
    page_size = 60


class VersionViewSet(mixins.RetrieveModelMixin, mixins.DestroyModelMixin, VisibleRows[Version]):
    queryset = Version.objects.select_related("dataset")
    serializer_class = serializers.VersionSerializer
    pagination_class = GalleryPages

    @transaction.atomic
    def perform_destroy(self, instance: Version) -> None:
        """With the pictures that no other version holds, such as those from before a crop."""
        dataset = instance.dataset
        delete_unless_used(instance, dataset, self.request)
        held = {
            pk for version in dataset.versions.filter(draft="") for pk in version.summary["sources"]
        }
        dataset.sources.filter(draft="").exclude(pk__in=held).delete()

    @extend_schema(
        parameters=[serializers.GallerySerializer], responses=serializers.EntrySerializer(many=True)
    )
    @action(detail=True)
    def items(self, request: Request, pk: str) -> Response:
        given = serializers.GallerySerializer(data=request.query_params)
        given.is_valid(raise_exception=True)
        wanted = given.validated_data
        entries = self.get_object().entries.filter(**SHOWN[wanted["show"]])
        entries = entries.filter(**{LOOKUPS[key]: wanted[key] for key in LOOKUPS if key in wanted})
        for key, column in ("tag", "tags"), ("suggested", "item__suggested"):
            if key in wanted:
                entries = entries.filter(**{f"{column}__contains": joined([wanted[key]])})
        ordered = entries.select_related("item").order_by(*ORDERS[wanted["order"]], "item_id")
        page: Any = self.paginate_queryset(ordered.defer("item__embedding", "item__chances"))  # type: ignore[arg-type]
        return self.get_paginated_response(serializers.EntrySerializer(page, many=True).data)

    @returns_file
    @action(detail=True)
    def table(self, request: Request, pk: str) -> HttpResponseBase:
        """Every item as a CSV row, with those that cleansing removed and why."""
        version = self.get_object()
        entries = (
            version.entries.select_related("item__source")
            .defer("item__embedding")
            .order_by("item_id")
        )
        rows = [{"file": entry.item.name, **row_of(entry)} for entry in entries.iterator()]
        return table_download(rows, f"version-{version.number}.csv")

    @starts_job()
    @action(["post"], detail=True)
    def export(self, request: Request, pk: str) -> Response:
        """A zip of the kept items with frames.csv, or in nnU-Net's layout for volumes."""
        version = self.get_object()
        title = f"Exporting version {version.number}"
        return started(version.dataset.start("dataset-export", title, user_of(request), version=pk))

    @extend_schema(
        request=serializers.SmokeSerializer, responses={201: serializers.DatasetSerializer}
    )
    @action(["post"], detail=True)
    def smoke(self, request: Request, pk: str) -> Response:
        """Make a dataset of smoky pairs from these frames. Files, if any, are smoke layers."""
        version, given = self.get_object(), validated(serializers.SmokeSerializer, request)
        version.require("images", "clips", use="Making smoke")
        recipe, clean, user = Recipe.parse(given["recipe"]), version.dataset, user_of(request)
        with given_uploads(request, given, version.team, optional=True) as uploads:
            pairs = Dataset.objects.create(
                team=version.team,
                created_by=user,
                name=given["name"],
                kind="pairs",
                credit=clean.credit,
                licence=clean.licence,
            )
            attach(
                uploads,
                pairs.start("smoke", "Making smoke", user, version=pk, recipe=recipe.model_dump()),
            )
        return Response(serializers.DatasetSerializer(pairs).data, status=201)


class ItemPartView(RawView):
    @returns_file
    def get(self, request: Request, pk: int, role: str) -> HttpResponseBase:
        parts = get_object_or_404(
            Item.objects.visible_to(user_of(request)).only("parts"), pk=pk
        ).parts
        if role not in parts:
            raise Http404
        return media(request, *parts[role])
