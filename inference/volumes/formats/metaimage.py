"""MetaImage (.mha, .mhd) in, as ITK reads it."""

import io
from itertools import islice
from math import prod
from typing import IO

import numpy as np
from isal import isal_zlib

from inference.sources import Source
from inference.volumes.formats.blocks import read_block, refusing_damage, volume_shape
from inference.volumes.geometry import LPS_TO_RAS, Vector, affine_from
from inference.volumes.rescaling import rescaled
from inference.volumes.stacking import without_shear
from inference.volumes.volume import Volume

LONGEST_LINE, MOST_LINES = 1 << 16, 1_000_000
"""A tracked sweep has about ten lines for each frame."""

DATA_FILE = "ElementDataFile"
TYPES = {
    **{"CHAR": "i1", "UCHAR": "u1", "SHORT": "i2", "USHORT": "u2", "INT": "i4", "UINT": "u4"},
    **{"LONG": "i4", "ULONG": "u4", "LONG_LONG": "i8", "FLOAT": "f4", "DOUBLE": "f8"},
}
DIRECTIONS = ("TransformMatrix", "Orientation", "Rotation")


def read_metaimage(source: Source, data: Source) -> Volume:
    header, header_bytes = metaimage_header(source)

    def numbers(*keys: str, default: str = "") -> Vector:
        return np.array(next((header[k] for k in keys if k in header), default).split(), float)

    def is_set(*keys: str) -> bool:
        return any(header.get(key, "").lower() == "true" for key in keys)

    with refusing_damage(source.name, "MetaImage"), data.path.open("rb") as file:
        sizes = [*numbers("DimSize"), *numbers("ElementNumberOfChannels")]
        shape = volume_shape(source.name, [int(size) for size in sizes])
        order = ">" if is_set("BinaryDataByteOrderMSB", "ElementByteOrderMSB") else "<"
        dtype = np.dtype(order + TYPES[header["ElementType"].removeprefix("MET_")])
        size, skip = prod(shape) * dtype.itemsize, int(header.get("HeaderSize", 0))
        if header.get("BinaryData", "true").lower() != "true":
            raise ValueError("voxels as text")
        start = header_bytes if data == source else skip
        file.seek(max(data.path.stat().st_size - size, 0) if skip < 0 else start)
        stream: IO[bytes] = file
        if is_set("CompressedData"):
            stream = io.BytesIO(isal_zlib.decompressobj().decompress(file.read(), size + 1))
        voxels = rescaled(read_block(stream, shape, dtype), 1, 0)
        count = int(header["NDims"])
        directions = numbers(*DIRECTIONS)
        axes = directions.reshape(count, count)[:3, :3] if directions.size else np.eye(3)
        steps = axes * numbers("ElementSpacing", "ElementSize")[:3, None] * LPS_TO_RAS
        origin = numbers("Offset", "Position", "Origin", default="0 0 0")[:3] * LPS_TO_RAS
        volume = without_shear(source.name, voxels, affine_from(list(steps), origin))
    return volume if directions.size else volume.unoriented()


def metaimage_header(source: Source) -> tuple[dict[str, str], int]:
    """Its fields, and its length in bytes."""
    fields = {}
    with refusing_damage(source.name, "MetaImage"), source.path.open("rb") as file:
        for line in islice(iter(lambda: file.readline(LONGEST_LINE), b""), MOST_LINES):
            if b"\0" in line or len(line) == LONGEST_LINE:
                break
            key, _, value = line.decode("latin-1").partition("=")
            fields[key.strip()] = value.strip()
            if DATA_FILE in fields:
                return fields, file.tell()
        raise EOFError
