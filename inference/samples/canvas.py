"""Draw anatomy as signed distances: negative inside a shape, in millimetres."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage
from scipy.interpolate import CubicSpline

from inference.volumes.geometry import Affine, Box, affine_from

Field = NDArray[np.float32]
FAR_MM = 20.0
"""Shapes are worked out only this far from their surface."""


def union(*shapes: Field, blend_mm: float = 0) -> Field:
    """With a fillet of `blend_mm` where they meet."""

    def smooth_minimum(a: Field, b: Field) -> Field:
        near = np.maximum(blend_mm - np.abs(a - b), 0)
        return np.asarray(np.minimum(a, b) - near * near / (4 * blend_mm), np.float32)

    return reduce(smooth_minimum if blend_mm else np.minimum, shapes)


def intersection(*shapes: Field, blend_mm: float = 0) -> Field:
    return -union(*(-shape for shape in shapes), blend_mm=blend_mm)


class Canvas:
    """Hounsfield values on an RAS grid, indexed [x, y, z]."""

    def __init__(self, low_mm: ArrayLike, shape: Sequence[int], spacing_mm: ArrayLike, seed: int):
        self.low_mm, self.spacing_mm = np.array(low_mm, float), np.array(spacing_mm, float)
        self.random = np.random.default_rng(seed)
        self.hu: Field = np.full(shape, -1000, np.float32)
        self.x, self.y, self.z = (
            (low + step * index).astype(np.float32)
            for low, step, index in zip(
                self.low_mm, self.spacing_mm, np.indices(shape, sparse=True), strict=True
            )
        )

    @property
    def voxel_to_world(self) -> Affine:
        return affine_from(list(np.diag(self.spacing_mm)), self.low_mm)

    def noise(self, grain_mm: float) -> Field:
        """Smooth, with a spread of about one."""
        counts = np.ceil(self.spacing_mm * self.hu.shape / grain_mm).astype(int) + 1
        field: Field = self.random.standard_normal(counts, np.float32)
        for axis, size in enumerate(self.hu.shape):
            spline = CubicSpline(np.linspace(0, size, counts[axis]), np.eye(counts[axis]))
            weights = spline(np.arange(size)).astype(np.float32)
            field = np.tensordot(field, weights, (0, 1))
        return field

    def ellipsoid(self, centre: ArrayLike, radii: ArrayLike) -> Field:
        centre, radii = np.asarray(centre, np.float32), np.full(3, radii, np.float32)
        shape = np.full_like(self.hu, FAR_MM)
        box = self._box(centre - radii, centre + radii, FAR_MM * radii.max() / radii.min())
        offsets = zip(self._coordinates(box), centre, radii, strict=True)
        scaled = np.sqrt(sum(((at - middle) / radius) ** 2 for at, middle, radius in offsets))
        shape[box] = np.minimum((scaled - 1) * radii.min(), FAR_MM)
        return shape

    def tubes(self, *paths: ArrayLike, reach_mm: float = 6) -> Field:
        """Each path is rows of x, y, z and radius, joined by a smooth curve."""
        shape = np.full_like(self.hu, FAR_MM)
        for path in map(np.asarray, paths):
            curve = CubicSpline(np.arange(len(path)), path)
            points = curve(np.linspace(0, len(path) - 1, 4 * len(path) - 3)).astype(np.float32)
            for start, end in pairwise(points):
                self._add_segment(shape, start, end, reach_mm)
        return shape

    def paint(self, shape: Field, hu: float | Field, edge_mm: float = 1.6) -> None:
        """Voxels on the border get a mixture, as in a real scan."""
        touched = shape < edge_mm / 2
        share = np.minimum(0.5 - shape[touched] / edge_mm, 1)
        self.hu[touched] += share * (np.broadcast_to(hu, shape.shape)[touched] - self.hu[touched])

    def scanned(self, noise_hu: float) -> NDArray[np.int16]:
        """With a scanner's blur and grain."""
        grainy = self.hu + 2 * noise_hu * self.random.standard_normal(self.hu.shape, np.float32)
        blurred = ndimage.gaussian_filter(grainy, (0.6, 0.6, 0), truncate=2)
        return np.asarray(np.rint(blurred).clip(-1024), np.int16)

    def _add_segment(self, shape: Field, start: Field, end: Field, reach_mm: float) -> None:
        ends, direction = np.stack([start, end]), (end - start)[:3]
        box = self._box(ends.min(axis=0)[:3], ends.max(axis=0)[:3], ends[:, 3].max() + reach_mm)
        offsets = [at - first for at, first in zip(self._coordinates(box), start, strict=False)]
        along = sum(o * d for o, d in zip(offsets, direction, strict=True))
        along = np.clip(np.divide(along, max(float(direction @ direction), 1e-6)), 0, 1)
        across = np.sqrt(sum((o - along * d) ** 2 for o, d in zip(offsets, direction, strict=True)))
        np.minimum(shape[box], across - start[3] - along * (end[3] - start[3]), out=shape[box])

    def _box(self, low_mm: Field, high_mm: Field, margin_mm: float) -> Box:
        ends = (np.stack([low_mm - margin_mm, high_mm + margin_mm]) - self.low_mm) / self.spacing_mm
        return tuple(slice(max(int(low), 0), max(int(high) + 2, 0)) for low, high in ends.T)

    def _coordinates(self, box: Box) -> list[Field]:
        return [self.x[box[0]], self.y[:, box[1]], self.z[:, :, box[2]]]
