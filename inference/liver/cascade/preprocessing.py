"""The thesis's section 3.2.2."""

import numpy as np

from inference.segmentation.intensity import Window
from inference.volumes.volume import Volume


def own_window(scan: Volume, window_hu: Window) -> Window:
    """The values that become 0 and 1: the scan's own least and greatest, once it is clipped."""
    low, high = np.clip([float(scan.voxels.min()), float(scan.voxels.max())], *window_hu).tolist()
    return (low, high) if low < high else window_hu
