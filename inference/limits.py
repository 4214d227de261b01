"""How much input Viscera takes. Each limit is well above a real study."""

from collections.abc import Sequence
from math import prod

from inference.refusal import Refusal

MAX_VOXELS = 1024 * 1024 * 2500
MAX_FILES = 100_000
MAX_DATASET_FILES = 500_000
MAX_BYTES = 32 * 1024**3
"""Of one upload, and of what its zips unpack to."""

MAX_ZIP_DEPTH = 3
MAX_ZIP_RATIO = 100
"""Beyond a gibibyte. Scans compress about threefold."""

MAX_DEFLATED_BYTES = 2 * 1024**3

MIN_SPACING_MM, MAX_SPACING_MM = 0.001, 50.0
MAX_EXTENT_MM = 3000


def check_voxel_count(name: str, shape: Sequence[int]) -> None:
    if min(shape) < 1 or prod(shape) > MAX_VOXELS:
        size = "×".join(map(str, shape))
        raise Refusal(f"{name} claims to be {size} voxels. A scan holds 1 to {MAX_VOXELS:,}.")


def check_spacing(name: str, spacing_mm: Sequence[float], shape: Sequence[int]) -> None:
    if not all(
        MIN_SPACING_MM <= step <= MAX_SPACING_MM and step * size <= MAX_EXTENT_MM
        for step, size in zip(spacing_mm, shape, strict=True)
    ):
        size = "×".join(f"{step:g}" for step in spacing_mm)
        raise Refusal(
            f"{name} gives a voxel size of {size} mm, which cannot be a patient's scan. "
            "Check the header's units."
        )
