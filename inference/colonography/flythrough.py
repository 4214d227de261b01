"""A whole flight, as frames."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from inference.colonography.flight import along_route, wandering
from inference.colonography.gas import Gas
from inference.colonography.route import find_route
from inference.colonography.scope import Scope
from inference.frames.images import Picture
from inference.progress import Progress
from inference.volumes.volume import Volume

RATE = 25


def fly_through(
    scan: Volume,
    size: tuple[int, int],
    progress: Progress,
    step_mm: float = 1,
    views: int | None = None,
    point: ArrayLike | None = None,
) -> Iterator[Picture]:
    """A frame every `step_mm` of the centre line or, for a dataset, so many scattered `views`."""
    progress(0, "Finding the lumen")
    gas = Gas.in_scan(scan)
    route, scope = find_route(gas, point), Scope(scan, gas)
    random = np.random.default_rng(0)
    poses = list(wandering(route, gas, views, random) if views else along_route(route, step_mm))
    for done, pose in enumerate(poses):
        progress(done / len(poses), "Flying")
        yield scope.picture(pose, size)
