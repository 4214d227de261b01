from typing import Any

from django.db import transaction
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from inference.refusal import Refusal
from webapp.accounts.access import TEAM, team_of, user_of
from webapp.core.api import validated
from webapp.jobs.api import started, starts_job
from webapp.uploads.intake import check_size, start_import
from webapp.uploads.models import Upload
from webapp.uploads.tus import unclaimed_uploads


class ScansSerializer(serializers.Serializer[Any]):
    file = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True), required=False, help_text="As multipart"
    )
    uploads = serializers.ListField(
        child=serializers.UUIDField(), required=False, help_text="Or finished tus uploads"
    )


class ScansView(APIView):
    @starts_job(ScansSerializer, parameters=[TEAM])
    def post(self, request: Request) -> Response:
        """Import scans. Segmentation follows as its own job, named in this one's `result`."""
        given, user = validated(ScansSerializer, request), user_of(request)
        if files := given.get("file"):
            team = team_of(request)
            check_size([file.size for file in files])
            uploads = [Upload.of(file, file.name, team, created_by=user) for file in files]
            return started(start_import(uploads, user))
        with transaction.atomic():
            wanted = set(given.get("uploads", []))
            uploads = [each for each in unclaimed_uploads(request) if each.pk in wanted]
            if not wanted:
                raise Refusal('Send the scan as the multipart field "file".')
            if len(uploads) < len(wanted) or any(each.received < each.size for each in uploads):
                raise Refusal("Some of these uploads are unknown or unfinished. Send them again.")
            if len({each.team_id for each in uploads}) > 1:
                raise Refusal("These uploads belong to different teams.")
            check_size([each.size for each in uploads])
            return started(start_import(uploads, user))
