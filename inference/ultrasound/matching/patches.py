"""What is compared: square patches of ultrasound, and the CT around where they seem to be."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import ndimage

from inference.volumes.geometry import Affine, Vector, shifted, transform
from inference.volumes.volume import Volume

Values = NDArray[np.float32]

STEP_MM = 1.5
SIDE = 16
MARGIN = 30
"""Voxels of CT on every side of the ultrasound: as far as any patch can move."""

PLANES, MOST_PATCHES = 7, 240
WINDOW_HU = -50, 200
PLAIN_GREY, PLAIN_HU, PLAIN_EDGE_HU = 4.0, 3.0, 1.0
"""Spreads that mere speckle and noise have. A patch counts by how far it rises above them."""

BROAD = 2.5
"""Voxels. Gain, depth and shadows set whatever is broader, so it is taken out of both pictures."""

SAME_WAY_ROUND = 0.3
"""Blood is bright in CT and dark in ultrasound, and fat the reverse. A patch that is dark where
the CT is dark, as a cyst is, counts this much."""


@dataclass(frozen=True, eq=False)
class Patches:
    corners: NDArray[np.intp]
    echoes: Values
    """Flattened, and scaled so that none is longer than 1."""

    @classmethod
    def of(cls, volume: Volume) -> Self:
        stack = np.pad(volume.voxels.T, [(0, 0), (0, SIDE), (0, SIDE)])
        areas = np.count_nonzero(stack, axis=(1, 2))
        shares = (np.arange(PLANES) + 0.5) / PLANES
        planes = np.unique(np.searchsorted(areas.cumsum(), shares * areas.sum()))
        chosen = stack[planes].astype(np.float32)
        seen = np.sign(chosen)

        def blurred(sigma: float) -> Values:
            total, weight = ndimage.gaussian_filter([chosen, seen], sigma, axes=(2, 3))
            return np.asarray(total / np.maximum(weight, 1e-6))

        stride = SIDE // 2
        detail, inside = (
            sliding_window_view(each, (SIDE, SIDE), axis=(1, 2))[:, ::stride, ::stride]
            for each in ((blurred(0.5) - blurred(BROAD)) * seen, seen)
        )
        places = np.argwhere(inside.mean(axis=(3, 4)) > 0.7)
        kept = np.linspace(0, len(places) - 1, min(len(places), MOST_PATCHES)).astype(int)
        plane, row, column = places[kept].T
        echoes = detail[plane, row, column].reshape(-1, SIDE**2)
        lengths = np.sqrt(np.square(echoes).sum(axis=1, keepdims=True) + (SIDE * PLAIN_GREY) ** 2)
        return cls(np.stack([planes[plane], row * stride, column * stride], 1), echoes / lengths)

    @property
    def centres(self) -> Vector:
        return np.asarray(self.corners + np.array([0, SIDE - 1, SIDE - 1]) / 2)

    def apart_mm(self, first: Affine, second: Affine) -> float:
        gaps = transform(first, self.centres) - transform(second, self.centres)
        return float(np.linalg.norm(gaps, axis=1).mean()) * STEP_MM


def surroundings(scan: Volume, echo_to_world: Affine, shape: tuple[int, ...]) -> Values:
    """The CT's values, and its edges that face the beam, to `MARGIN` beyond the echoes' grid."""
    to_scan = np.linalg.inv(scan.voxel_to_world) @ shifted(echo_to_world, [-MARGIN] * 3)
    size = np.add(shape[::-1], 2 * MARGIN) + np.array([0, SIDE, SIDE])
    values = ndimage.affine_transform(
        scan.voxels, to_scan[:, [2, 1, 0, 3]], 0, tuple(size), np.float32, order=1, mode="nearest"
    )
    values = ndimage.gaussian_filter(values.clip(*WINDOW_HU), 0.7, radius=1)
    both = np.stack([values, np.abs(np.gradient(values, axis=1))])
    for plane in both.reshape(-1, *size[1:]):
        plane -= cv2.GaussianBlur(plane, (0, 0), BROAD)
    return both
