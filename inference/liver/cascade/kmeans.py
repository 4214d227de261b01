"""The thesis's first attempt, in its section 3.1."""

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans

from inference.segmentation.intensity import Window
from inference.volumes.volume import Volume

K = 4


def clusters(scan: Volume, window_hu: Window) -> NDArray[np.uint8]:
    """Each voxel's cluster by its value alone, from 0 for the darkest.

    Equal values always go together, so the histogram is clustered, and not every voxel.
    """
    levels = np.rint(np.clip(scan.voxels, *window_hu) - window_hu[0]).astype(np.int32)
    counts = np.bincount(levels.ravel("K"))
    present = np.flatnonzero(counts)
    means = KMeans(min(K, len(present)), n_init=4, tol=0, random_state=0)
    centres = np.sort(
        means.fit(present[:, None], sample_weight=counts[present]).cluster_centers_.T[0]
    )
    nearest = np.abs(np.arange(len(counts))[:, None] - centres).argmin(axis=1)
    return np.asarray(nearest.astype(np.uint8)[levels])
