"""Tracked frames become a volume: each pixel goes to its voxel, and small gaps are bridged."""

from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.progress import Progress, silent
from inference.refusal import Refusal
from inference.ultrasound.clip import Clip, Region
from inference.ultrasound.despeckling import echoes_of
from inference.ultrasound.fan import Grey
from inference.volumes.geometry import Affine, affine_from, bounding_box, transform
from inference.volumes.volume import SYNTHETIC, Volume

FINEST_MM, MOST_VOXELS, LONGEST_MM = 0.3, 12_000_000, 800
BRIDGED_MM = 4
"""A wider gap between frames stays empty, since whatever filled it would be invented."""


def sweep_volume(clip: Clip, progress: Progress) -> Volume:
    """As fine as the frames and memory allow. The tracker does not know how the patient lies."""
    if len(poses := clip.tracked) < 2:
        raise Refusal(" ".join([f"{clip.name} has no tracked frames to compound.", *clip.notes]))
    volume = compound(clip, poses, progress=progress)
    if min(volume.shape) < 4:
        raise Refusal(f"The probe hardly moved in {clip.name}, so its frames fill no volume.")
    notes = [f"Compounded from {len(poses):,} ultrasound frames.", *clip.notes]
    return volume.unoriented().noted(*notes, *[SYNTHETIC] * clip.synthetic)


def compound(
    clip: Clip,
    poses: dict[int, Affine],
    step_mm: float = 0,
    within: Region | None = None,
    progress: Progress = silent,
) -> Volume:
    """In the poses' space, with axes like the frames'. 0 is where nothing was seen."""
    voxel_to_world, shape = _grid(list(poses.values()), clip.size, step_mm)
    step_mm, world_to_voxel = (
        float(np.linalg.norm(voxel_to_world[:3, 0])),
        np.linalg.inv(voxel_to_world),
    )
    sums, counts = np.zeros((2, int(np.prod(shape))), np.float32)
    shown = np.zeros(clip.size[::-1], np.uint8)
    shown[
        np.s_[within.top : within.bottom + 1, within.left : within.right + 1] if within else ...
    ] = 1
    pictures = zip(poses.values(), clip.pictures(list(poses)), strict=True)
    for done, (pose, picture) in enumerate(pictures):
        progress(done / len(poses), "Compounding the frames")
        frame = echoes_of(picture) * shown
        values, (columns, rows) = _thinned(
            frame, step_mm / np.linalg.norm(pose[:3, :2], axis=0).max()
        )
        to_voxel = (world_to_voxel @ pose).astype(np.float32)
        moved = to_voxel[:3, :1] * columns + to_voxel[:3, 1:2] * rows + to_voxel[:3, 3:]
        voxels = np.rint(moved).astype(np.intp)
        at = np.ravel_multi_index(tuple(voxels[::-1]), shape[::-1], mode="clip")
        np.add.at(sums, at, values)
        np.add.at(counts, at, np.float32(1))
    means = np.rint(sums / np.maximum(counts, 1)).astype(np.int16).reshape(shape[::-1]).T
    if (box := bounding_box(means)) is None:
        raise Refusal("The frames show no echoes.")
    volume = Volume(means, voxel_to_world, "US").cropped(box)
    for axis in 2, 1, 0:
        _bridge(np.moveaxis(volume.voxels, axis, 0), round(BRIDGED_MM / step_mm))
    return volume


def _grid(
    poses: Sequence[Affine], size: tuple[int, int], step_mm: float
) -> tuple[Affine, tuple[int, ...]]:
    turns = [pose[:3, :3] / np.linalg.norm(pose[:3, :3], axis=0) for pose in poses]
    left, _, right = np.linalg.svd(np.sum(turns, axis=0))
    axes = left @ right
    corners = list(product((0, size[0]), (0, size[1]), [0]))
    reached = np.concatenate([transform(pose, corners) for pose in poses]) @ axes
    low, extent = reached.min(axis=0), np.ptp(reached, axis=0)
    if extent.max() > LONGEST_MM:
        raise Refusal(
            f"The tracked frames span {extent.max():,.0f} mm, which is more than a patient. "
            "Check the tracker's units and the probe's calibration."
        )
    pixel_mm = np.linalg.norm(poses[0][:3, :2], axis=0).min()
    step_mm = step_mm or max(pixel_mm, FINEST_MM, np.cbrt((extent + 1).prod() / MOST_VOXELS))
    shape = tuple(np.rint(extent / step_mm).astype(int) + 1)
    return affine_from(list(axes.T * step_mm), axes @ low), shape


def _thinned(
    frame: Grey, pixels_per_voxel: float
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Means of neighbouring pixels that lie wholly in the fan, and their x and y."""
    stride = max(int(pixels_per_voxel / 1.4), 1)
    side = stride | 1
    inside = cv2.erode(frame, np.ones((side, side), np.uint8))[::stride, ::stride] > 0
    rows, columns = np.nonzero(inside)
    values = cv2.blur(frame, (side, side))[::stride, ::stride][inside].astype(np.float32)
    return values, np.stack([columns, rows]).astype(np.float32) * stride


def _bridge(voxels: NDArray[np.int16], widest: int) -> None:
    """Fill short runs of empty voxels along the first axis, in a line between their two ends."""
    seen = voxels > 0
    first, *rest = np.nonzero(seen[:-2] & ~seen[1:-1])
    last = len(voxels) - 1
    for length in range(2, widest + 2):
        end = np.minimum(first + length, last)
        closed = seen[end, *rest]
        start, across = first[closed], [each[closed] for each in rest]
        before, after = voxels[start, *across], voxels[start + length, *across]
        for step in range(1, length):
            voxels[start + step, *across] = before + (after - before) * (step / length) + 0.5
        first, rest = first[~closed], [each[~closed] for each in rest]
