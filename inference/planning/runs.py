"""Regions as stretches along a grid's rows, which makes a liver a hundredth of its voxels.

The rows lie end to end, so a stretch is a start and an end on one line. Voxel n covers n to n + 1.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inference.volumes.masks import Mask

Stretches = NDArray[np.float64]


def runs_of(mask: Mask, corner: ArrayLike = (0, 0, 0)) -> NDArray[np.intp]:
    """For each unbroken run along the first axis, its first voxel from `corner`, and its length."""
    rows = np.zeros((*mask.shape[:0:-1], mask.shape[0] + 2), bool)
    rows[..., 1:-1] = mask.T
    starts, ends = np.flatnonzero(np.diff(rows.ravel())).reshape(-1, 2).T
    firsts = np.column_stack(np.unravel_index(starts, rows.shape)[::-1]) + np.asarray(corner)
    return np.column_stack([firsts, ends - starts])


def stretches_of(runs: NDArray[np.intp], shape: Sequence[int]) -> Stretches:
    starts = np.ravel_multi_index(tuple(runs[:, :3].T), tuple(shape), order="F")
    return np.column_stack([starts, starts + runs[:, 3]]).astype(float)


def union(regions: Sequence[Stretches]) -> Stretches:
    """In order, and shortened so that none overlaps another."""
    together = np.concatenate([np.empty((0, 2)), *regions])
    starts, ends = together[together[:, 0].argsort(kind="stable")].T
    reached = np.maximum.accumulate(ends)
    return np.column_stack([np.maximum(starts, np.r_[0, reached][:-1]), reached])


class Tally:
    """Counts the voxels of one mask in any region, with those partly inside counting in part."""

    def __init__(self, mask: Mask) -> None:
        stretches = stretches_of(runs_of(mask), mask.shape)
        self.edges = np.r_[0, stretches.ravel()]
        counted = np.r_[0, np.diff(stretches).cumsum()]
        self.before = np.repeat(counted, 2)[:-1]
        self.total = float(self.before[-1])

    def within(self, region: Stretches) -> float:
        return float(np.diff(np.interp(region, self.edges, self.before)).sum())
