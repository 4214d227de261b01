"""Streamed responses. Under ASGI, Django's own would hold a whole file in memory."""

import re
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from typing import Any

from asgiref.sync import sync_to_async
from django.core.files.storage import default_storage
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from inference.tables import table_text
from webapp.core.storage import CHUNK_BYTES, chunks_of

SHOWN = {".jpg": "image/jpeg", ".png": "image/png", ".mp4": "video/mp4"}


def streamed(chunks: Iterator[bytes], content_type: str) -> StreamingHttpResponse:
    async def pull() -> AsyncIterator[bytes]:
        while (chunk := await sync_to_async(lambda: next(chunks, None))()) is not None:
            yield chunk

    return StreamingHttpResponse(pull(), content_type=content_type)


def download(name: str, save_as: str = "", gzipped: bool = False) -> StreamingHttpResponse:
    """A stored file. With `gzipped`, the client unpacks it on the way."""
    response = streamed(chunks_of(name), "application/octet-stream")
    response["Content-Length"] = default_storage.size(name)
    if disposition := content_disposition_header(bool(save_as), save_as):
        response["Content-Disposition"] = disposition
    if gzipped:
        response["Content-Encoding"] = "gzip"
    return response


def media(request: Any, name: str, start: int, size: int, suffix: str) -> HttpResponseBase:
    """Part of a stored file, for a page to show. Players seek in it by asking for a range."""
    first, last = 0, size - 1
    if wanted := re.fullmatch(
        r"bytes=([0-9]{1,18})-([0-9]{0,18})", request.headers.get("Range", "")
    ):
        first, last = int(wanted[1]), min(int(wanted[2] or last), last)
        if first > last:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    length, kind = last - first + 1, SHOWN.get(suffix, "application/octet-stream")
    chunks = chunks_of(name, start + first, length)
    response = (
        HttpResponse(b"".join(chunks), kind) if length <= CHUNK_BYTES else streamed(chunks, kind)
    )
    response["Content-Length"], response["Accept-Ranges"] = length, "bytes"
    if wanted:
        response.status_code, response["Content-Range"] = 206, f"bytes {first}-{last}/{size}"
    return response


def table_download(rows: Sequence[Mapping[str, object]], save_as: str) -> HttpResponse:
    """With a byte-order mark, without which Excel misreads accents."""
    headers = {"Content-Disposition": content_disposition_header(True, save_as)}
    return HttpResponse(
        table_text(rows).encode("utf-8-sig"), "text/csv; charset=utf-8", headers=headers
    )
