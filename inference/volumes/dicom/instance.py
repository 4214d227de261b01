"""One DICOM file's header."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import BinaryIO

import pydicom
from pydicom import config, uid
from pydicom.errors import BytesLengthException, InvalidDicomError
from pydicom.filereader import read_file_meta_info

from inference.limits import MAX_DEFLATED_BYTES
from inference.refusal import Refusal, cut_short
from inference.sources import Source
from inference.volumes.dicom import tags
from inference.volumes.scan import Details

# Real files break the rules for values all the time, and the warnings would quote patient data.
config.settings.reading_validation_mode = config.settings.writing_validation_mode = config.IGNORE

IMAGE_CLASSES = (uid.CTImageStorage, uid.MRImageStorage)
"""Prefixes, so that they cover the enhanced classes too."""

ULTRASOUND_CLASSES = uid.UltrasoundImageStorage, uid.UltrasoundMultiFrameImageStorage
PARSE_ERRORS = (
    *(InvalidDicomError, BytesLengthException, struct.error, zlib.error, EOFError, OSError),
    MemoryError,  # From a damaged length.
    *(ValueError, TypeError, LookupError, AttributeError, NotImplementedError, RecursionError),
)
"""What pydicom raises on a damaged file."""

DETAIL_KEYWORDS = {
    "patient_id": "PatientID",
    "patient_name": "PatientName",
    "birth_date": "PatientBirthDate",
    "sex": "PatientSex",
    "study_uid": "StudyInstanceUID",
    "study_date": "StudyDate",
    "study_description": "StudyDescription",
    "accession": "AccessionNumber",
    "series_uid": "SeriesInstanceUID",
    "series_number": "SeriesNumber",
    "series_description": "SeriesDescription",
    "modality": "Modality",
    "contrast_agent": "ContrastBolusAgent",
}


@dataclass(frozen=True, eq=False)
class Instance:
    source: Source
    header: pydicom.FileDataset
    """Everything before the pixels."""

    syntax: uid.UID
    pixels_at: int
    """Where the pixel element starts, unless the whole file is deflated."""

    @property
    def modality(self) -> str:
        return tags.code(self.header, "Modality")

    @property
    def is_ultrasound(self) -> bool:
        by_class = self.sop_class in ULTRASOUND_CLASSES
        return by_class or (self.modality == "US" and "Rows" in self.header)

    @property
    def sop_uid(self) -> str:
        return tags.code(self.header, "SOPInstanceUID")

    @property
    def frame_count(self) -> int:
        return int(tags.code(self.header, "NumberOfFrames") or 1)

    @cached_property
    def sop_class(self) -> uid.UID:
        stated = tags.code(self.header, "SOPClassUID")
        return uid.UID(stated or tags.code(self.header.file_meta, "MediaStorageSOPClassUID"))

    @cached_property
    def details(self) -> Details:
        with refusing_damage(self.source):
            texts = {name: tags.text(self.header.get(key)) for name, key in DETAIL_KEYWORDS.items()}
        injected_s = tags.seconds(self.header, "ContrastBolusStartTime")
        return Details(**texts, acquired_s=None, injected_s=injected_s)


@contextmanager
def refusing_damage(source: Source) -> Iterator[None]:
    try:
        yield
    except PARSE_ERRORS as error:
        raise cut_short(source.name) from error


def read_instance(source: Source) -> Instance | None:
    """The header, or None if the file is not DICOM."""
    with source.path.open("rb") as file:
        start = file.read(1024)
        if not _looks_like_dicom(start):
            if len(start) < 132 and source.name.lower().endswith((".dcm", ".ima")):
                raise cut_short(source.name)
            return None
        with refusing_damage(source):
            if uid.DeflatedExplicitVRLittleEndian.encode() in start:
                _check_inflated_size(source, file)
            file.seek(0)
            header = pydicom.dcmread(file, stop_before_pixels=True, force=True)
            instance = Instance(source, header, _syntax(header), file.tell())
            if instance.syntax == uid.DeflatedExplicitVRLittleEndian:
                header.buffer = None
            elif not file.read(1) and _needs_pixels(instance):
                raise EOFError
    return instance


def _looks_like_dicom(start: bytes) -> bool:
    """Old exports lack the preamble and begin with an early element of group 2 or 8."""
    bare = start[:2] in {b"\2\0", b"\x08\0"} and start[2:3] <= b"\x20" and start[3:4] == b"\0"
    return start[128:132] == b"DICM" or (bare and b"1.2.840.10008." in start)


def _needs_pixels(instance: Instance) -> bool:
    return not instance.sop_class or instance.sop_class.startswith(IMAGE_CLASSES)


def _syntax(header: pydicom.FileDataset) -> uid.UID:
    if stated := tags.code(header.file_meta, "TransferSyntaxUID"):
        return uid.UID(stated)
    implicit, _ = header.original_encoding
    return uid.ImplicitVRLittleEndian if implicit else uid.ExplicitVRLittleEndian


def _check_inflated_size(source: Source, file: BinaryIO) -> None:
    """pydicom would inflate without limit."""
    file.seek(144 + read_file_meta_info(source.path).FileMetaInformationGroupLength)
    inflater, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
    while packed := file.read(1 << 16):
        size += len(inflater.decompress(packed))
        if size > MAX_DEFLATED_BYTES:
            raise Refusal(f"{source.name} inflates to more than {MAX_DEFLATED_BYTES >> 30} GiB.")
