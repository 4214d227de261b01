"""Do a scan's values look like Hounsfield units? Only DICOM says, and not always truly."""

import numpy as np

from inference.volumes.volume import Volume


def why_not_hounsfield(scan: Volume) -> str | None:
    """Any CT of a body has fat or air below zero, even if it was clipped to a window."""
    values = scan.voxels[::3, ::3, ::2]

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
