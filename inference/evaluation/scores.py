"""Compare one scan's labels with the truth."""

import numpy as np
import torch
from monai.metrics.utils import get_edge_surface_distance
from pydantic import BaseModel

from inference.liver.lesions import separate
from inference.volumes.geometry import Vector
from inference.volumes.masks import Mask

SURFACE_TOLERANCE_MM = 2.0
MATCHING_SHARE = 0.1
"""Of a lesion's own voxels, how many must lie in the other side's lesions for it to count."""


class Overlap(BaseModel, frozen=True):
    true_ml: float
    found_ml: float
    shared_ml: float
    surface_dice: float | None
    hausdorff95_mm: float | None

    @property
    def dice(self) -> float:
        return 2 * self.shared_ml / (self.true_ml + self.found_ml)

    @property
    def volume_error_percent(self) -> float:
        return 100 * abs(self.found_ml - self.true_ml) / self.true_ml


class Match(BaseModel, frozen=True):
    diameter_mm: float
    matched: bool


def dice(truth: Mask, found: Mask) -> float | None:
    """None if there was nothing to find."""
    true, predicted, shared = map(np.count_nonzero, (truth, found, truth & found))
    return float(2 * shared / (true + predicted)) if true else None


def overlap(truth: Mask, found: Mask, spacing_mm: Vector) -> Overlap:
    surface_dice, hausdorff_mm = (0.0 if truth.any() else None), None
    if truth.any() and found.any():
        _, distances, _ = get_edge_surface_distance(
            torch.from_numpy(np.pad(found, 1)),
            torch.from_numpy(np.pad(truth, 1)),
            spacing=spacing_mm.tolist(),
            symmetric=True,
        )
        surface_dice = float((torch.cat(distances) <= SURFACE_TOLERANCE_MM).float().mean())
        hausdorff_mm = float(max(np.percentile(each, 95) for each in distances))
    voxel_ml = spacing_mm.prod() / 1000
    return Overlap(
        true_ml=truth.sum() * voxel_ml,
        found_ml=found.sum() * voxel_ml,
        shared_ml=(truth & found).sum() * voxel_ml,
        surface_dice=surface_dice,
        hausdorff95_mm=hausdorff_mm,
    )


def matches(lesions: Mask, others: Mask, spacing_mm: Vector) -> list[Match]:
    """For each of `lesions`, whether `others` has it too."""
    return [
        Match(
            diameter_mm=piece.diameter_mm(spacing_mm),
            matched=others[piece.box][piece.mask].mean() >= MATCHING_SHARE,
        )
        for piece in separate(lesions)
    ]
