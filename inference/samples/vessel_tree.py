"""Grow a branching vessel that supplies a set of points."""

from collections.abc import Iterator

import numpy as np

from inference.volumes.geometry import Vector

THINNEST_MM = 0.9


def grow_tree(
    root: Vector, radius_mm: float, points: Vector, random: np.random.Generator
) -> Iterator[Vector]:
    """Paths for `Canvas.tubes`. Each fork halves its points across their longest direction."""
    if radius_mm < THINNEST_MM or len(points) < 4:
        return
    centred = points - points.mean(axis=0)
    side = centred @ np.linalg.svd(centred, full_matrices=False)[2][0] > 0
    for half in points[side], points[~side]:
        # Murray's law: the cubes of the radii add up at a fork.
        child_mm = radius_mm * (len(half) / len(points)) ** (1 / 3) * 0.96
        fork = root + 0.55 * (half.mean(axis=0) - root)
        bend = (root + fork) / 2 + random.normal(0, 0.06 * np.linalg.norm(fork - root), 3)
        yield np.array([[*root, (radius_mm + child_mm) / 2], [*bend, child_mm], [*fork, child_mm]])
        yield from grow_tree(fork, child_mm, half, random)
