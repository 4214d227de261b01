"""Which bricks of a volume a ray can pass without looking."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from inference.rendering.levels import BRICK, Block, brick_extremes
from inference.volumes.geometry import transform
from inference.volumes.masks import Mask

CEILINGS = 126
SURFACE = (90, 165)
"""A soft mask's surface is where it passes between these, of 255. The shader has both."""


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


def brick_codes(occupied: Mask, shares: NDArray[np.float32]) -> NDArray[np.int8]:
    """One byte each, so that they stay in a cache.

    An empty brick has minus its distance from an occupied one, by the king's moves of chess. An
    occupied one has 1 to 127, by the share of the preset's range that its largest value reaches.
    """
    distances = ndimage.distance_transform_cdt(~occupied, "chessboard").clip(max=128)
    ceilings = 1 + np.ceil(CEILINGS * shares.clip(0, 1))
    return np.where(occupied, ceilings, -distances if occupied.any() else -128).astype(np.int8)
