"""Clips from DICOM, the PLUS toolkit's sequence files, videos and plain pictures."""

from collections.abc import Sequence
from pathlib import Path

from inference.frames.images import is_image
from inference.frames.video import is_video
from inference.refusal import Refusal
from inference.sources import Source
from inference.ultrasound.clip import Clip
from inference.ultrasound.formats.dicom import read_dicom
from inference.ultrasound.formats.plus import read_sweep
from inference.ultrasound.formats.screens import read_still, read_video
from inference.volumes.dicom.instance import read_instance
from inference.volumes.formats.files import Siblings, beside, find_file_scan


def find_clip(source: Source, siblings: Siblings, configurations: Sequence[Source]) -> Clip | None:
    """`configurations` are the XML files that may hold a sweep's calibration."""
    if instance := read_instance(source):
        return read_dicom(instance) if instance.is_ultrasound else None
    if scan := find_file_scan(source, siblings):
        return read_sweep(scan, configurations) if scan.is_sweep else None
    if is_video(source.name):
        return read_video(source)
    return read_still(source) if is_image(source.name) else None


def clip_at(path: Path, configuration: Path | None = None) -> Clip:
    for file in filter(None, [path, configuration]):
        if not file.is_file():
            raise Refusal(f"{file} is not a file.")
    given = [Source(configuration.name, configuration)] if configuration else []
    if clip := find_clip(Source(path.name, path), beside(path), given):
        return clip
    raise Refusal(f"{path.name} is not ultrasound as DICOM, a PLUS sequence, a video or an image.")
