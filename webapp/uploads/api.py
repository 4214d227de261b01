from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from inference.limits import MAX_FILES
from inference.refusal import Refusal
from webapp.accounts.access import TEAM, require_role, team_of, user_of
from webapp.accounts.models import Role, Team
from webapp.core.api import validated
from webapp.jobs.api import started, starts_job
from webapp.uploads.intake import check_size, start_import
from webapp.uploads.models import Upload
from webapp.uploads.tus import unclaimed_uploads


class FilesSerializer(serializers.Serializer[Any]):
    file = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True), required=False, help_text="As multipart"
    )
    uploads = serializers.ListField(
        child=serializers.UUIDField(), required=False, help_text="Or finished tus uploads"
    )


@contextmanager
def given_uploads(
    request: Request,
    given: dict[str, Any],
    team: Team | None,
    most: int = MAX_FILES,
    optional: bool = False,
) -> Iterator[list[Upload]]:
    """A `FilesSerializer`'s files, in a transaction in which to hand them to a job."""
    files, wanted = given.get("file", []), set(given.get("uploads", []))
    if not (files or wanted or optional):
        raise Refusal('Send the file as the multipart field "file".')
    if most == 1 and len(files) + len(wanted) > 1:
        raise Refusal("Send one file at a time.")
    check_size([file.size for file in files], most)
    # Stored first, as the database is locked for as long as the transaction lasts.
    uploads = [
        Upload.of(file, file.name, team or team_of(request), created_by=user_of(request))
        for file in files
    ]
    with transaction.atomic():
        sent = [each for each in unclaimed_uploads(request) if each.pk in wanted] if wanted else []
        if len(sent) < len(wanted) or any(each.received < each.size for each in sent):
            raise Refusal("Some of these uploads are unknown or unfinished. Send them again.")
        if len({each.team_id for each in uploads + sent} | ({team.pk} if team else set())) > 1:
            raise Refusal("These uploads belong to different teams.")
        check_size([each.size for each in sent], most)
        yield uploads + sent


class ScansView(APIView):
    @starts_job(FilesSerializer, parameters=[TEAM])
    def post(self, request: Request) -> Response:
        """Import scans. Segmentation follows as its own job, named in this one's `result`."""
        with given_uploads(request, validated(FilesSerializer, request), None) as uploads:
            require_role(request, uploads[0].team, Role.CLINICIAN)
            return started(start_import(uploads, user_of(request)))
