"""Turn parallel slices at their true positions into a regular, orthogonal Volume."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from inference.limits import check_spacing, check_voxel_count
from inference.refusal import Refusal
from inference.volumes.geometry import Affine, Vector, affine_from
from inference.volumes.volume import Volume

# Headers round positions, often to a tenth of a millimetre; less than this is no real deviation.
ROUNDING_MM = 0.11


def stack_slices(
    name: str, voxels: NDArray[Any], i_step: Vector, j_step: Vector, origins: Vector
) -> Volume:
    """`voxels[:, :, k]` starts at `origins[k]`; the slices are in order along their normal."""
    normal = np.cross(i_step, j_step)
    normal /= np.linalg.norm(normal) * np.sign(normal @ (origins[-1] - origins[0]))
    heights = (origins - origins[0]) @ normal
    drifts = origins - origins[0] - np.outer(heights, normal)
    even_heights = np.linspace(0, heights[-1], len(heights))
    pixel_mm = [float(np.linalg.norm(step)) for step in (i_step, j_step)]
    check_spacing(name, [*pixel_mm, even_heights[1]], voxels.shape)

    origin, notes = origins[0], []
    if np.linalg.norm(drifts, axis=1).max() > ROUNDING_MM * 2:
        shifts = np.stack([drifts @ step / (step @ step) for step in (i_step, j_step)], axis=1)
        corner = np.floor(shifts.min(axis=0))
        voxels = _shift_slices(name, voxels, shifts - corner)
        origin = origin + corner[0] * i_step + corner[1] * j_step
        notes.append("The slices were tilted and have been resampled onto a square grid.")
    if np.abs(heights - even_heights).max() > ROUNDING_MM:
        finest = max(np.percentile(np.diff(heights), 10), even_heights[1] / 4)
        even_heights = np.linspace(0, heights[-1], round(heights[-1] / finest) + 1)
        voxels = _interpolate_slices(name, voxels, heights, even_heights)
        notes.append("The slices were unevenly spaced and have been resampled by true position.")
    steps = [i_step, j_step, normal * even_heights[1]]
    return Volume(voxels, affine_from(steps, origin), notes=tuple(notes))


def without_shear(name: str, voxels: NDArray[Any], voxel_to_world: Affine) -> Volume:
    """A Volume from a file that gives one affine, which a tilted gantry may have sheared."""
    steps = voxel_to_world[:3, :3].T
    spacing_mm = np.linalg.norm(steps, axis=1)
    check_spacing(name, spacing_mm.tolist(), voxels.shape)
    directions = steps / spacing_mm[:, None]
    if abs(np.linalg.det(directions)) < 0.3:
        raise Refusal(f"{name} has a damaged orientation: its three axes do not span a volume.")
    square = np.abs(directions @ directions.T) < 1e-3
    if square.sum() == 6:
        return Volume(voxels, voxel_to_world)
    for i, j, k in (0, 1, 2), (0, 2, 1), (1, 2, 0):
        if square[i, j]:
            origins = voxel_to_world[:3, 3] + np.outer(np.arange(voxels.shape[k]), steps[k])
            return stack_slices(name, voxels.transpose(i, j, k), steps[i], steps[j], origins)
    raise Refusal(f"{name} is sheared along every axis. Resample it to a square grid first.")


def _shift_slices(name: str, voxels: NDArray[Any], shifts: Vector) -> NDArray[Any]:
    width, height = (voxels.shape[:2] + np.ceil(shifts.max(axis=0))).astype(int).tolist()
    check_voxel_count(name, (width, height, len(shifts)))
    moved = np.empty((width, height, len(shifts)), voxels.dtype, order="F")
    outside = float(voxels.min())
    for k, shift in enumerate(shifts):
        moved[:, :, k] = ndimage.affine_transform(
            voxels[:, :, k], np.eye(2), -shift, (width, height), order=1, cval=outside
        )
    return moved


def _interpolate_slices(
    name: str, voxels: NDArray[Any], heights: Vector, wanted: Vector
) -> NDArray[Any]:
    shape = (*voxels.shape[:2], len(wanted))
    check_voxel_count(name, shape)
    even = np.empty(shape, voxels.dtype, order="F")
    for k, position in enumerate(np.interp(wanted, heights, np.arange(len(heights)))):
        below = min(int(position), len(heights) - 2)
        share = np.float32(position - below)
        mixed = voxels[:, :, below] * (1 - share) + voxels[:, :, below + 1] * share
        even[:, :, k] = mixed if even.dtype.kind == "f" else np.rint(mixed)
    return even
