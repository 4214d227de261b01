"""Which bricks of a volume a ray can pass without looking."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from inference.rendering.levels import BRICK, Block, brick_extremes
from inference.volumes.geometry import transform
from inference.volumes.masks import Mask

SURFACE = (90, 165)
"""A soft mask's surface is where it passes between these, of 255. The shader has the same."""


def label_surfaces(masks: Block, scan: Block, bricks: tuple[int, ...]) -> Mask:
    """For each channel, the scan's bricks that the surface of its mask may pass through."""
    crossed = (brick_extremes(masks.values, np.maximum) > SURFACE[0]) & (
        brick_extremes(masks.values, np.minimum) < SURFACE[1]
    )
    mask_to_scan = np.linalg.inv(scan.voxel_to_world) @ masks.voxel_to_world
    marked = np.zeros((crossed.shape[3], *bricks), bool)
    for channel, marks in enumerate(marked):
        corners = np.argwhere(crossed[..., channel])[:, ::-1] * BRICK
        low, high = (
            (transform(mask_to_scan, corners + at) // BRICK)
            .astype(int)
            .clip(0, np.array(bricks[::-1]) - 1)
            for at in (-0.5, BRICK)
        )
        for offset in np.ndindex(*(high - low).max(axis=0, initial=0) + 1):
            x, y, z = np.minimum(low + offset, high).T
            marks[z, y, x] = True
    return marked


def distances(occupied: Mask) -> NDArray[np.float16]:
    """How many bricks away, by the king's moves of chess, the nearest occupied one is."""
    if not occupied.any():
        return np.full(occupied.shape, 1000, np.float16)
    return ndimage.distance_transform_cdt(~occupied, "chessboard").astype(np.float16)  # type: ignore[no-any-return]
