"""All coordinate arithmetic. World space is RAS: x to the right, y to the front, z to the head."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from nibabel.affines import apply_affine, from_matvec
from numpy.typing import ArrayLike, NDArray

Affine = NDArray[np.float64]
Vector = NDArray[np.float64]
Box = tuple[slice, ...]

LPS_TO_RAS = np.array([-1.0, -1.0, 1.0])
"""Multiply a DICOM point or direction by this; it is its own inverse."""


def affine_from(steps: Sequence[Vector], origin: Vector) -> Affine:
    """The affine whose voxel axes advance by `steps` from the first voxel's centre."""
    affine: Affine = from_matvec(np.stack(steps, axis=1), origin)
    return affine


def transform(affine: Affine, points: ArrayLike) -> Vector:
    moved: Vector = apply_affine(affine, points)
    return moved


def shifted(voxel_to_world: Affine, corner: ArrayLike) -> Affine:
    """The affine of the grid that starts at voxel `corner`."""
    return affine_from(list(voxel_to_world[:3, :3].T), transform(voxel_to_world, corner))


def coarsened(voxel_to_world: Affine, factors: ArrayLike) -> Affine:
    """The affine of the grid whose voxels each cover so many along each axis."""
    steps = np.asarray(factors, float)
    return voxel_to_world @ affine_from(list(np.diag(steps)), (steps - 1) / 2)


def same_grid(first: Affine, second: Affine, shape: Sequence[int]) -> bool:
    """Whether no voxel moves by more than a tenth of a millimetre between two affines."""
    corners = list(product(*[(0, size - 1) for size in shape]))
    return bool(np.allclose(transform(first, corners), transform(second, corners), 0, 0.1))


def bounding_box(mask: NDArray[Any]) -> Box | None:
    """The smallest box that holds every non-zero voxel, or None if there is none."""
    box = []
    for axis in range(mask.ndim):
        others = tuple(other for other in range(mask.ndim) if other != axis)
        filled = np.flatnonzero(mask.any(axis=others))
        if not filled.size:
            return None
        box.append(slice(int(filled[0]), int(filled[-1]) + 1))
        mask = mask[(*[slice(None)] * axis, box[-1])]
    return tuple(box)


def grown(box: Box, margin: ArrayLike, shape: Sequence[int]) -> Box:
    """`box` with `margin` more voxels on each side, as far as an array of `shape` reaches."""
    margins = np.broadcast_to(np.ceil(margin).astype(int), len(box))
    return tuple(
        slice(max(side.start - int(extra), 0), min(side.stop + int(extra), size))
        for side, extra, size in zip(box, margins, shape, strict=True)
    )
