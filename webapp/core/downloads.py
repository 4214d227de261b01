"""Streamed responses. Under ASGI, Django's own would hold a whole file in memory."""

from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.core.files.storage import default_storage
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

CHUNK_BYTES = 1 << 20


def chunks_of(name: str) -> Iterator[bytes]:
    with default_storage.open(name) as file:
        yield from file.chunks(CHUNK_BYTES)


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
