"""Choose a new model's window, grids and networks from its training data."""

from collections.abc import Iterable

import numpy as np
from scipy import ndimage

from inference.refusal import Refusal
from inference.segmentation.datasets.dataset import Dataset
from inference.segmentation.plan import Plan
from inference.segmentation.settings import SegmentationSettings
from inference.volumes.geometry import bounding_box
from inference.volumes.volume import LabelMap, Volume

# The grids that suit a liver. A smaller target gets finer ones, as far as its scans allow.
LIVER_EXTENT_MM, COARSE_MM, FINE_MM = 180, 4.0, 1.25
CONTEXT_HU = 100
"""How far beyond the target's own values the window reaches, so that neighbours stay visible."""


def make_plan(
    dataset: Dataset, scans: Iterable[tuple[Volume, LabelMap]], settings: SegmentationSettings
) -> Plan:
    floors, ceilings, ranges, extents_mm, steps_mm, connected = [], [], [], [], [], []
    highest = 0
    for scan, labels in scans:
        if (box := bounding_box(labels.voxels)) is None:
            continue
        target = labels.voxels[box] > 0
        highest = max(highest, int(labels.voxels[box].max()))
        floors.append(scan.voxels.min())
        ceilings.append(scan.voxels.max())
        ranges.append(np.percentile(scan.voxels[box][target], [0.5, 99.5]))
        extents_mm.append((target.shape * scan.spacing_mm).max())
        steps_mm.append(scan.spacing_mm.min())
        pieces = np.bincount(ndimage.label(target)[0][target])
        connected.append(pieces.max() > 0.95 * pieces.sum())
    if not ranges:
        raise Refusal("Every training label map is empty, so there is nothing to learn.")

    low, high = np.median(ranges, axis=0)
    # A model can learn only the values that every scan kept, if some were clipped at their source.
    window = float(max(low - CONTEXT_HU, *floors)), float(min(high + CONTEXT_HU, *ceilings))
    window = settings.window_hu or window
    if dataset.modality == "CT" and window[0] >= window[1]:
        raise Refusal("The window is empty. Check window_hu, and that all scans are in HU.")
    finest = min(np.median(steps_mm) / FINE_MM, 1)
    scale = round(float(np.clip(np.median(extents_mm) / LIVER_EXTENT_MM, finest, 1)), 2)
    return Plan(
        modality=dataset.modality,
        window_hu=window if dataset.modality == "CT" else None,
        # What it has never seen, a model must not report as absent.
        structures=dataset.structures[:highest],
        one_piece=bool(np.mean(connected) >= 0.9),
        coarse_mm=COARSE_MM * scale,
        fine_mm=(FINE_MM * scale, FINE_MM * scale, 2 * FINE_MM * scale),
        locator_widths=[settings.width * factor for factor in (1, 2, 4, 8, 12)],
        refiner_widths=[settings.width * factor for factor in (2, 3, 6, 12, 16)],
    )
