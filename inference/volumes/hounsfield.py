"""Do a scan's values look like Hounsfield units? Only DICOM says, and not always truly."""

import numpy as np

from inference.volumes.volume import Volume

MOST_ALONG = 100
"""About so many voxels along each axis are enough to judge by."""


def why_not_hounsfield(scan: Volume) -> str | None:
    """Any CT of a body has fat or air below zero, even if it was clipped to a window."""
    x, y, z = (
        max(side // MOST_ALONG, least) for side, least in zip(scan.shape, (3, 3, 2), strict=True)
    )
    values = scan.voxels[::x, ::y, ::z].copy("K")

    def share(low: float, high: float) -> float:
        return float(np.mean((values > low) & (values < high)))

    offset_tissue = share(920, 1190)
    if offset_tissue > max(0.05, 5 * share(90, 160), 2 * share(300, 700)):
        return "water lies near 1024 instead of 0"
    if share(-np.inf, -20) < 0.005 or values.max() < 40:
        return f"they run from {values.min():g} to {values.max():g}"
    if share(-100, 160) + share(-1100, -900) < 0.001:
        return "nothing has the density of soft tissue or air"
    return None


def in_hounsfield_units(scan: Volume) -> bool:
    return scan.modality not in {"MR", "US"} and why_not_hounsfield(scan) is None
