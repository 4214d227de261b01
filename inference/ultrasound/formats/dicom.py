"""DICOM stills and cine loops, with their calibrated regions (PS3.3 C.8.5.5)."""

import io
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset, uid
from pydicom.encaps import generate_frames
from pydicom.pixels import apply_color_lut

from inference.frames.images import Picture
from inference.frames.video import video_in
from inference.ultrasound.clip import USUAL_FRAME_S, Clip, Region, calibrated, check_extent
from inference.ultrasound.formats.screens import as_rgb, timed_pictures
from inference.volumes.dicom import tags
from inference.volumes.dicom.instance import Instance, refusing_damage
from inference.volumes.dicom.pixels import decode, encoded_frames, pixel_bytes

TWO_DIMENSIONAL, CENTIMETRES = 1, 3
CORNERS = "MinX0", "MinY0", "MaxX1", "MaxY1"


def read_dicom(instance: Instance) -> Clip:
    header, name = instance.header, instance.source.name
    size = tags.short(header, "Columns"), tags.short(header, "Rows")
    with refusing_damage(instance.source):
        check_extent(name, size, count := instance.frame_count)
        regions, times_s, coloured = (
            _regions(header, size),
            _times_s(header, count),
            _colours(header),
        )

    def frames() -> Iterator[tuple[float, Picture]]:
        for time_s, data in zip(times_s, encoded_frames(instance), strict=True):
            yield time_s, coloured(decode(instance, data))

    def video() -> Iterator[tuple[float, Picture]]:
        with refusing_damage(instance.source):
            stream = b"".join(generate_frames(pixel_bytes(instance), number_of_frames=1))
        with video_in(io.BytesIO(stream), name) as opened:
            yield from timed_pictures(opened, size)

    return Clip(
        name,
        size,
        video if instance.syntax in uid.MPEGTransferSyntaxes else frames,
        count,
        regions,
        details=instance.details,
        sources=[instance.source],
        synthetic=tags.code(header, "SyntheticData") == "YES",
    )


def _regions(header: Dataset, size: tuple[int, int]) -> list[Region]:
    """Only those that show tissue in space: a Doppler trace or an M-mode has time on one axis."""
    if not (items := header.get("SequenceOfUltrasoundRegions")):
        spacing_mm = tags.numbers(header, "PixelSpacing")[::-1]
        whole = 0, 0, size[0] - 1, size[1] - 1
        return calibrated(whole, spacing_mm) if len(spacing_mm) == 2 else []
    return [
        region
        for item in items
        if item.get("RegionSpatialFormat") == TWO_DIMENSIONAL
        and all(item.get(f"PhysicalUnits{axis}Direction") == CENTIMETRES for axis in "XY")
        for region in calibrated(
            [item.get(f"RegionLocation{corner}") or 0 for corner in CORNERS],
            [10 * abs(item.get(f"PhysicalDelta{axis}") or 0) for axis in "XY"],
        )
    ]


def _times_s(header: Dataset, count: int) -> list[float]:
    steps_ms = tags.numbers(header, "FrameTimeVector")[1:]
    if len(steps_ms) != count - 1 or not all(0 < step < 1e6 for step in steps_ms):
        rates = tags.numbers(header, "CineRate") + tags.numbers(
            header, "RecommendedDisplayFrameRate"
        )
        stated = tags.numbers(header, "FrameTime") + [1000 / rate for rate in rates if rate]
        steps_ms = [next((ms for ms in stated if 0 < ms < 1e6), 1000 * USUAL_FRAME_S)] * (count - 1)
    return [float(ms) / 1000 for ms in np.cumsum([0, *steps_ms])]


def _colours(header: Dataset) -> Callable[[NDArray[Any]], Picture]:
    """From stored values to what the scanner's screen showed."""
    bits = tags.short(header, "BitsStored", 8)
    if not 0 < bits <= 16:
        raise ValueError(bits)
    stored, meaning = np.arange(1 << bits), tags.code(header, "PhotometricInterpretation")
    if meaning == "PALETTE COLOR":
        table = apply_color_lut(stored.astype(np.uint16), header)[:, :3]
        # Some scanners declare entries of 16 bits and fill only the lower 8.
        table = (table >> 8 if table.max() > 255 else table).astype(np.uint8)
    else:
        table = np.rint(stored * (255 / stored[-1])).astype(np.uint8)
        table = table[::-1] if meaning == "MONOCHROME1" else table
    plain = np.array_equal(table, stored)
    return lambda values: as_rgb(
        values if plain and values.dtype == np.uint8 else table.take(values, axis=0, mode="clip")
    )
