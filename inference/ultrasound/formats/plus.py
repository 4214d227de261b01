"""The PLUS toolkit's sequence files: MetaImage or NRRD, with fields of its own for each frame."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import isfinite, prod
from pathlib import Path
from typing import IO, Any, Self

import numpy as np

from inference.frames.images import Picture
from inference.frames.measures import grey
from inference.refusal import Refusal
from inference.sources import Source
from inference.ultrasound.clip import USUAL_FRAME_S, Clip, calibrated, check_extent
from inference.ultrasound.formats.screens import as_rgb
from inference.ultrasound.formats.tracking import fixed_transforms, image_poses
from inference.volumes.formats.blocks import refusing_damage
from inference.volumes.formats.files import FileScan
from inference.volumes.formats.metaimage import DATA_FILE, metaimage_header
from inference.volumes.formats.nrrd import nrrd_header
from inference.volumes.geometry import Affine

FRAME_FIELD = re.compile(r"Seq_Frame(\d{1,9})_(\w+)")
BYTE_TYPES = {"met_uchar", "uchar", "unsigned char", "uint8", "uint8_t"}
PACKED_BYTES = 1 << 16
ANY_WRAPPER = 32 + zlib.MAX_WBITS
"""MetaImage wraps compressed data as zlib, and NRRD as gzip."""

UNCALIBRATED = (
    "It has no calibration from the image to the tracker, so it has no millimetres and no volume. "
    "Send it together with the PLUS configuration (XML) that holds ImageToProbe."
)


@dataclass(frozen=True)
class _Layout:
    channels: int
    size: tuple[int, int]
    count: int
    compressed: bool
    start: int

    @classmethod
    def of(cls, scan: FileScan) -> Self:
        fields = scan.fields
        if DATA_FILE in fields:
            sizes = [int(size) for size in fields["DimSize"].split()]
            channels, kind = int(fields.get("ElementNumberOfChannels", 1)), fields["ElementType"]
            compressed = fields.get("CompressedData", "").lower() == "true"
            _, start = metaimage_header(scan.header)
        else:
            sizes, kind = fields["sizes"].tolist(), fields["type"]
            channels = sizes.pop(0) if len(sizes) > 3 and sizes[0] <= 4 else 1
            compressed = {"raw": False, "gz": True, "gzip": True}[fields["encoding"]]
            _, start = nrrd_header(scan.header)
        width, height, *depth, count = sizes
        if min(width, height) <= 1:
            raise Refusal(f"{scan.name} holds tracking, but no pictures.")
        if kind.lower() not in BYTE_TYPES or channels not in {1, 3} or prod(depth) != 1:
            raise Refusal(f"{scan.name} is not a sequence of 8-bit B-mode frames.")
        check_extent(scan.name, (width, height), count)
        return cls(channels, (width, height), count, compressed, start * (scan.data == scan.header))


def read_sweep(scan: FileScan, configurations: Sequence[Source]) -> Clip:
    with refusing_damage(scan.name, "sequence"):
        layout, by_frame = _Layout.of(scan), defaultdict[int, dict[str, str]](dict)
        for key, value in scan.fields.items():
            if found := FRAME_FIELD.fullmatch(key):
                by_frame[int(found[1])][found[2]] = value
    fields = [by_frame[number] for number in range(layout.count)]
    configuration, fixed = fixed_transforms(scan.name, configurations)
    poses, flips = image_poses(fields, fixed), _flips(scan)

    def frames() -> Iterator[tuple[float, Picture]]:
        shape = *layout.size[::-1], *([3] if layout.channels == 3 else [])
        with refusing_damage(scan.name, "sequence", zlib.error), scan.data.path.open("rb") as file:
            file.seek(layout.start)
            blocks = _blocks(file, prod(shape), layout.compressed)
            for time_s, block in zip(_times_s(fields), blocks, strict=False):
                yield time_s, as_rgb(np.flip(np.frombuffer(block, np.uint8).reshape(shape), flips))

    valid = [pose for pose in poses if pose is not None]
    whole = 0, 0, layout.size[0] - 1, layout.size[1] - 1
    pixels_mm = np.array([np.linalg.norm(pose[:3, :2], axis=0) for pose in valid])
    # A change of depth partway changes the pixels' size, and one ruler would then be wrong.
    steady = valid and np.allclose(pixels_mm, pixels_mm[0], rtol=0.01)
    notes = [] if poses else [UNCALIBRATED]
    if lost := len(poses) - len(valid):
        notes.append(f"Left out for invalid tracking: {lost:,} of {len(poses):,} frames.")
    return Clip(
        scan.name,
        layout.size,
        frames,
        layout.count,
        calibrated(whole, pixels_mm[0].tolist()) if steady else [],
        poses,
        sources=[*scan.sources, *configuration],
        notes=notes,
        synthetic=scan.fields.get("SyntheticData") == "YES",
    )


def write_sweep(clip: Clip, path: Path) -> None:
    """In grey, as one compressed MetaImage file."""
    times_s, pictures = zip(*clip.frames(), strict=True)
    packed = zlib.compress(np.stack([grey(picture) for picture in pictures]).data, 1)
    fields: dict[str, Any] = {
        **{"ObjectType": "Image", "NDims": 3, "BinaryData": True, "CompressedData": True},
        "CompressedDataSize": len(packed),
        "DimSize": f"{clip.size[0]} {clip.size[1]} {len(pictures)}",
        **{"ElementSpacing": "1 1 1", "ElementType": "MET_UCHAR"},
        **{"UltrasoundImageOrientation": "MF", "UltrasoundImageType": "BRIGHTNESS"},
        **({"SyntheticData": "YES"} if clip.synthetic else {}),
    }
    for number, (time_s, pose) in enumerate(zip(times_s, clip.poses, strict=True)):
        name = f"Seq_Frame{number:04}_ImageToReferenceTransform"
        matrix: Affine = np.eye(4) if pose is None else pose
        fields[name] = " ".join(f"{value:.8g}" for value in matrix.flat)
        fields[f"{name}Status"] = "INVALID" if pose is None else "OK"
        fields[f"Seq_Frame{number:04}_Timestamp"] = f"{time_s:.4f}"
    lines = (f"{key} = {value}\n" for key, value in {**fields, DATA_FILE: "LOCAL"}.items())
    path.write_bytes("".join(lines).encode() + packed)


def _flips(scan: FileScan) -> tuple[int, ...]:
    """Poses are for rows that run away from the probe and columns that run to its marked side."""
    named = {key.replace(" ", "").lower(): value for key, value in scan.fields.items()}
    orientation = named.get("ultrasoundimageorientation", "MF").upper()
    if named.get("ultrasoundimagetype", "").upper().startswith("RF") or orientation[:1] in {
        "F",
        "N",
    }:
        raise Refusal(f"{scan.name} holds raw RF lines. Convert them to B-mode in PLUS first.")
    return tuple(axis for axis, letter in enumerate("NU") if letter in orientation)


def _times_s(fields: Sequence[Mapping[str, str]]) -> list[float]:
    with suppress(KeyError, ValueError):
        stated = [float(each["Timestamp"]) for each in fields]
        if all(map(isfinite, stated)) and stated == sorted(stated) and stated[0] < stated[-1]:
            return [time_s - stated[0] for time_s in stated]
    return [number * USUAL_FRAME_S for number in range(len(fields))]


def _blocks(file: IO[bytes], size: int, compressed: bool) -> Iterator[bytes]:
    inflater = zlib.decompressobj(ANY_WRAPPER)
    while True:
        block = b"" if compressed else file.read(size)
        while compressed and len(block) < size and not inflater.eof:
            packed = inflater.unconsumed_tail or file.read(PACKED_BYTES)
            if not (more := inflater.decompress(packed, size - len(block))) and not packed:
                break
            block += more
        if len(block) < size:
            raise EOFError
        yield block
