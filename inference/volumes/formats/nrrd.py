"""NRRD in. pynrrd parses only the header, as its data reader would open any file named there."""

import bz2
from collections.abc import Callable
from math import prod
from typing import IO, Any

import nrrd
import numpy as np
from isal import igzip
from nrrd.reader import _determine_datatype

from inference.refusal import Refusal
from inference.sources import Source
from inference.volumes.formats.blocks import read_block, refusing_damage, volume_shape
from inference.volumes.geometry import Affine, affine_from
from inference.volumes.rescaling import rescaled
from inference.volumes.stacking import without_shear
from inference.volumes.volume import Volume

TO_RAS = {
    **dict.fromkeys(["right-anterior-superior", "ras"], (1, 1, 1)),
    **dict.fromkeys(["left-anterior-superior", "las"], (-1, 1, 1)),
    **dict.fromkeys(["left-posterior-superior", "lps"], (-1, -1, 1)),
}
DECODERS: dict[str, Callable[[IO[bytes]], Any]] = {
    "raw": lambda stream: stream,
    **dict.fromkeys(["gzip", "gz"], igzip.open),
    **dict.fromkeys(["bzip2", "bz2"], bz2.open),
}
MM_PER_UNIT = {"mm": 1, "": 1, "cm": 10, "m": 1000, "um": 0.001}


def read_nrrd(source: Source, data: Source) -> Volume:
    header, header_bytes = nrrd_header(source)
    with refusing_damage(source.name, "NRRD", nrrd.NRRDError), data.path.open("rb") as file:
        sizes = header["sizes"].tolist()
        if len(sizes) == 4 and np.isnan(header.get("space directions", [[0]])[0][0]):
            sizes = [*sizes[1:], sizes[0]]
        shape, dtype = volume_shape(source.name, sizes), _determine_datatype(header)
        if header["encoding"] not in DECODERS or header.get("lineskip"):
            raise Refusal(f"{source.name} stores its voxels as text. Save it as raw or gzip.")
        file.seek(header_bytes if data == source else 0)
        stream, skip = DECODERS[header["encoding"]](file), header.get("byteskip", 0)
        if skip:
            stream.seek(*((skip, 1) if skip > 0 else (-prod(shape) * dtype.itemsize, 2)))
        voxels = rescaled(read_block(stream, shape, dtype), 1, 0)
        volume = without_shear(source.name, voxels, _affine(header))
    return volume if header.get("space", "").lower() in TO_RAS else volume.unoriented()


def nrrd_header(source: Source) -> tuple[dict[str, Any], int]:
    """Its fields, and its length in bytes."""
    with refusing_damage(source.name, "NRRD", nrrd.NRRDError), source.path.open("rb") as file:
        header = nrrd.read_header(file)
        for spaced in "data file", "byte skip", "line skip":
            if spaced in header:
                header[spaced.replace(" ", "")] = header.pop(spaced)
        return header, file.tell()


def _affine(header: dict[str, Any]) -> Affine:
    if "space directions" in header:
        steps = [step for step in header["space directions"] if not np.isnan(step).any()]
    else:
        steps = list(np.diag(header["spacings"][:3]))
    to_ras = np.array(TO_RAS.get(header.get("space", "").lower(), TO_RAS["lps"]), float)
    to_ras *= MM_PER_UNIT[header.get("space units", ["mm"])[0]]
    origin = header.get("space origin", np.zeros(3))
    return affine_from([step * to_ras for step in steps], origin * to_ras)
