"""Resumable uploads by tus 1.0 (tus.io), with creation, creation-with-upload and termination."""

import base64
import re
from io import BytesIO
from typing import Any

from django.core.files.storage import default_storage
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from inference.limits import MAX_BYTES
from inference.refusal import Refusal
from webapp.accounts.access import team_of, user_of
from webapp.accounts.models import Role
from webapp.core.api import RawView, body_chunks
from webapp.core.storage import store_in
from webapp.uploads.intake import check_size
from webapp.uploads.models import Upload

MEDIA_TYPE = "application/offset+octet-stream"
PART_BYTES = 32 << 20
BODY = {MEDIA_TYPE: OpenApiTypes.BINARY}


class TusView(RawView):
    def finalize_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().finalize_response(*args, **kwargs)
        response["Tus-Resumable"] = "1.0.0"
        return response

    def options(self, request: Any, *args: Any, **kwargs: Any) -> Response:
        extensions = "creation,creation-with-upload,termination"
        headers = {
            "Tus-Version": "1.0.0",
            "Tus-Extension": extensions,
            "Tus-Max-Size": str(MAX_BYTES),
        }
        return Response(status=204, headers=headers)


class UploadsView(TusView):
    @extend_schema(request=BODY, responses={201: None})
    def post(self, request: Request) -> Response:
        """Begin a tus upload of one file. Whatever takes `uploads` then takes it by its id."""
        size = _number(request, "Upload-Length")
        check_size([size])
        upload = Upload.objects.create(
            team=team_of(request, *Role),
            created_by=user_of(request),
            name=_file_name(request),
            size=size,
        )
        _append(upload, request)
        location = reverse("upload", args=[upload.pk])
        return Response(status=201, headers={**_state(upload), "Location": location})


class UploadView(TusView):
    def head(self, request: Request, pk: str) -> Response:
        return Response(headers=_state(_own(request, pk)))

    @extend_schema(request=BODY, responses={204: None})
    def patch(self, request: Request, pk: str) -> Response:
        upload = _own(request, pk)
        if request.content_type != MEDIA_TYPE:
            return Response({"detail": f"Send the bytes as {MEDIA_TYPE}."}, status=415)
        if _number(request, "Upload-Offset") != upload.received or not _append(upload, request):
            return Response({"detail": "Ask for the offset with HEAD, and go on from there."}, 409)
        return Response(status=204, headers=_state(upload))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: str) -> Response:
        _own(request, pk).delete()
        return Response(status=204)


def unclaimed_uploads(request: Request) -> Any:
    user = user_of(request)
    return Upload.objects.visible_to(user).filter(created_by=user, job=None)


def _own(request: Request, pk: str) -> Upload:
    upload: Upload = get_object_or_404(unclaimed_uploads(request), pk=pk)
    return upload


def _state(upload: Upload) -> dict[str, str]:
    return {"Upload-Offset": str(upload.received), "Upload-Length": str(upload.size)}


def _append(upload: Upload, request: Request) -> bool:
    """False if another request got there first."""
    for data in body_chunks(request, PART_BYTES):
        if upload.received + len(data) > upload.size:
            raise Refusal("That is more than the Upload-Length that was announced.")
        unchanged = Upload.objects.filter(pk=upload.pk, received=upload.received)
        # Closed here, as boto3's reference cycles would keep every part in memory.
        with BytesIO(data) as part:
            upload.parts.append(store_in("uploads", part))
        upload.received += len(data)
        if not unchanged.update(parts=upload.parts, received=upload.received):
            default_storage.delete(upload.parts[-1])
            return False
    return True


def _number(request: Request, header: str) -> int:
    if not re.fullmatch("[0-9]{1,18}", value := request.headers.get(header, "")):
        raise Refusal(f"The {header} header must be a number of bytes.")
    return int(value)


def _file_name(request: Request) -> str:
    pairs = (
        pair.strip().partition(" ")
        for pair in request.headers.get("Upload-Metadata", "").split(",")
    )
    encoded = next((value for key, _, value in pairs if key == "filename"), "")
    try:
        return base64.b64decode(encoded).decode().replace("\0", "") or "The file"
    except ValueError as error:
        raise Refusal("The filename in Upload-Metadata must be UTF-8 in base64.") from error
