"""Bare voxels with a size file, as Unity's volume renderers import them."""

from pathlib import Path

import numpy as np

from inference.volumes.volume import Grid


def write_raw(grid: Grid, path: Path) -> None:
    """Little-endian, x fastest; x runs to the patient's right, y to the front, z to the head."""
    grid = grid.canonical()
    voxels = grid.voxels
    if voxels.dtype.kind == "f":
        # Unity reads whole numbers, which would leave nothing of an MR that runs from 0 to 1.
        peak = float(np.abs(voxels).max())
        voxels = np.rint(voxels * (32_000 / peak if 0 < peak < 100 else 1)).astype(np.int32)
    with path.open("wb") as file:
        for plane in voxels.T:
            file.write(plane.astype(plane.dtype.newbyteorder("<")).tobytes())
    fields = {
        **dict(zip(("dimx", "dimy", "dimz"), grid.shape, strict=True)),
        "skip": 0,
        "format": voxels.dtype.name,
        "endianness": "littleendian",
        **dict(zip(("spacingx", "spacingy", "spacingz"), grid.spacing_mm.round(6), strict=True)),
    }
    Path(f"{path}.ini").write_text("".join(f"{key}:{value}\n" for key, value in fields.items()))
