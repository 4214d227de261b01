"""WADO-RS. Pixels go out as they were stored: decoders never run in the web process."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from uuid import uuid4

import numpy as np
import pydicom
from django.core.files.storage import default_storage
from django.http import Http404, HttpResponseBase
from pydicom import uid
from pydicom.encaps import get_frame
from rest_framework.exceptions import NotAcceptable
from rest_framework.request import Request

from inference.export.references import mend_uids
from inference.volumes.dicom import tags
from webapp.core.downloads import streamed
from webapp.core.storage import chunks_of
from webapp.exchange.dicomweb.base import DicomWebView
from webapp.studies.models import Instance

FRAME_TYPES = {
    **dict.fromkeys(uid.JPEGTransferSyntaxes, "image/jpeg"),
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, "image/jls"),
    **dict.fromkeys(uid.JPEG2000TransferSyntaxes, "image/jp2"),
    **dict.fromkeys([uid.HTJ2K, uid.HTJ2KLossless, uid.HTJ2KLosslessRPCL], "image/jphc"),
    uid.RLELossless: "image/dicom-rle",
}
Part = tuple[str, Iterable[bytes]]
"""A transfer syntax and the content."""


class RetrieveView(DicomWebView):
    logged_as = "exported"

    def get(self, request: Request, **_: str) -> HttpResponseBase:
        rows = self.rows()
        self.check_syntaxes({_syntax(row) for row in rows})
        return _multipart("application/dicom", ((_syntax(row), _whole(row)) for row in rows))

    def rows(self) -> list[Instance]:
        if not (rows := list(self.instances().order_by("created_at"))):
            raise Http404
        if len({row.study_id for row in rows}) > 1:
            raise NotAcceptable("Different patients' studies share this UID. Use the REST API.")
        self.log(self.logged_as, [rows[0].study_id])
        return rows

    def check_syntaxes(self, stored: set[str]) -> None:
        asked = set(
            re.findall(r'transfer-syntax="?([\d.*]+)', self.request.headers.get("Accept", ""))
        )
        if asked and "*" not in asked and not stored <= asked:
            raise NotAcceptable("Viscera does not transcode. Ask for transfer-syntax=*.")


class MetadataView(RetrieveView):
    logged_as = "saw"

    def get(self, request: Request, **_: str) -> HttpResponseBase:
        def documents(rows: list[Instance]) -> Iterator[bytes]:
            for number, row in enumerate(rows):
                header = _dataset(row, stop_before_pixels=True)
                header.remove_private_tags()
                described = header.to_json_dict(suppress_invalid_tags=True)
                yield (b"," if number else b"[") + json.dumps(described).encode()
            yield b"]"

        return streamed(documents(self.rows()), "application/dicom+json")


class FramesView(RetrieveView):
    logged_as = "saw"

    def get(self, request: Request, **named: str) -> HttpResponseBase:
        row = self.rows()[0]
        dataset, syntax = _dataset(row), _syntax(row)
        count = int(dataset.get("NumberOfFrames") or 1)
        indices = [int(number) - 1 for number in named["frames"].split(",")]
        if "PixelData" not in dataset or not all(0 <= index < count for index in indices):
            raise Http404
        if syntax in FRAME_TYPES:
            self.check_syntaxes({syntax})
            frames = (get_frame(dataset.PixelData, i, number_of_frames=count) for i in indices)
            return _multipart(FRAME_TYPES[uid.UID(syntax)], ((syntax, [each]) for each in frames))
        bits = dataset.Rows * dataset.Columns * dataset.BitsAllocated
        pixels = dataset.PixelData
        if syntax == uid.ExplicitVRBigEndian:
            pixels = np.frombuffer(pixels, f">u{dataset.BitsAllocated // 8}").byteswap().tobytes()
        parts = ((uid.ExplicitVRLittleEndian, [_bits(pixels, i * bits, bits)]) for i in indices)
        return _multipart("application/octet-stream", parts)


def _bits(data: bytes, start: int, count: int) -> bytes:
    """A segmentation's one-bit frames need not begin on a byte."""
    covering = data[start // 8 : (start + count + 7) // 8]
    if start % 8 == count % 8 == 0:
        return covering
    bits = np.unpackbits(np.frombuffer(covering, np.uint8), bitorder="little")
    return np.packbits(bits[start % 8 :][:count], bitorder="little").tobytes()


def _syntax(row: Instance) -> str:
    return str(row.attributes["AvailableTransferSyntaxUID"])


def _dataset(row: Instance, stop_before_pixels: bool = False, mend: bool = True) -> pydicom.Dataset:
    with default_storage.open(row.stored_name) as file:
        dataset = pydicom.dcmread(file, stop_before_pixels=stop_before_pixels, force=True)
    if mend:
        mend_uids(dataset, row.study_uid, row.series_uid)
    return dataset


def _whole(row: Instance) -> Iterator[bytes]:
    """The stored bytes, unless they lack the UIDs or the preamble that a client needs."""
    header = _dataset(row, stop_before_pixels=True, mend=False)
    levels = "Study", "Series", "SOP"
    if getattr(header, "preamble", None) and all(
        tags.code(header, f"{x}InstanceUID") for x in levels
    ):
        yield from chunks_of(row.stored_name)
    else:
        dataset, buffer = _dataset(row), io.BytesIO()
        dataset.file_meta.TransferSyntaxUID = _syntax(row)
        dataset.save_as(buffer, enforce_file_format=True)
        yield buffer.getvalue()


def _multipart(media_type: str, parts: Iterable[Part]) -> HttpResponseBase:
    boundary = uuid4().hex

    def body() -> Iterator[bytes]:
        for syntax, content in parts:
            header = f"Content-Type: {media_type}; transfer-syntax={syntax}"
            yield f"--{boundary}\r\n{header}\r\n\r\n".encode()
            yield from content
            yield b"\r\n"
        yield f"--{boundary}--".encode()

    return streamed(body(), f'multipart/related; type="{media_type}"; boundary={boundary}')
