"""Apply a model: locate the target on a coarse grid, then refine only the region around it."""

from dataclasses import dataclass
from math import prod

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import ndimage

from inference.models.device import best_device, mixed_precision
from inference.models.file import Model
from inference.networks.folding import fold_norms
from inference.segmentation.intensity import Window, locator_input, refiner_input, window_for
from inference.segmentation.network import Networks, UNet
from inference.segmentation.plan import Plan
from inference.segmentation.resampling import (
    Axes,
    axes_of,
    resample,
    respaced,
    sample_scan,
    slabs,
)
from inference.volumes.geometry import bounding_box
from inference.volumes.masks import Mask, largest_piece, pieces_of
from inference.volumes.volume import LabelMap, Volume

TILE_VOXELS, TILE_OVERLAP = 1 << 22, 16
"""A larger region goes through a network in tiles along z, which bounds memory."""

LOCATOR_VOTE = 0.25
"""The locator sees more context, the refiner more detail, so both vote on the target."""

SURE = 4.0
"""A logit that is as good as certain."""

SMALLEST_PIECE_VOXELS = 20


@dataclass(frozen=True, eq=False)
class Location:
    """The locator's answer, on its coarse grid."""

    axes: Axes
    window: Window
    image: NDArray[np.float32]
    logits: torch.Tensor
    mask: NDArray[np.bool_]
    misoriented: float
    """The probability that the scan's axes are not what its header says."""

    @property
    def volume_ml(self) -> float:
        return float(self.mask.sum()) * prod(axis.step_mm for axis in self.axes) / 1000

    @property
    def certainty(self) -> float:
        """Of the voxels that might be the target, the share that surely are."""
        logits = self.logits.cpu().numpy()
        return float((self.mask & (logits > 2)).sum() / max((logits > -2).sum(), 1))

    @property
    def median(self) -> float:
        """Of the target, on the image's scale of 0 to 1."""
        return float(np.median(self.image[self.mask]))


class Segmenter:
    def __init__(self, model: Model) -> None:
        self.model, self.plan, self.device = model, Plan.of(model.card), best_device()
        self.networks = model.build(lambda: Networks(self.plan)).eval()
        fold_norms(self.networks)
        self.networks.move_to(self.device)

    @torch.inference_mode()
    def locate(self, scan: Volume) -> Location:
        scan = scan.canonical()
        window, axes = window_for(scan, self.plan), respaced(axes_of(scan), self.plan.coarse_mm)
        image = sample_scan(scan, axes_of(scan), axes, window, self.device)
        logits, orientation = _in_tiles(self.networks.locator, locator_input(image))
        mask = (logits > 0).cpu().numpy()
        if self.plan.one_piece:
            mask = largest_piece(mask)
        misoriented = orientation.sigmoid().cpu().numpy()[mask].mean() if mask.any() else 0
        return Location(axes, window, image.cpu().numpy(), logits, mask, float(misoriented))

    @torch.inference_mode()
    def refine(self, scan: Volume, location: Location) -> LabelMap:
        """Labels on the scan's own grid."""
        labels = LabelMap.empty_like(scan)
        if not location.mask.any():
            return labels
        scan = scan.canonical()
        box, region = region_around(location.mask, location.axes, scan, self.plan.margin_mm)
        fine = respaced(region, self.plan.fine_mm)
        crop = scan.cropped(box[::-1])
        image = sample_scan(crop, region, fine, location.window, self.device)
        logits = _in_tiles(self.networks.refiner, refiner_input(image, location.median))
        logits[0] += LOCATOR_VOTE * resample(location.logits, location.axes, fine)
        self._tidy(logits)
        paint(logits.clamp_(-SURE, SURE), fine, region, labels.canonical().voxels.T[box])
        return labels

    def doubts(self, labels: LabelMap, location: Location) -> list[str]:
        """Warnings about its own result."""
        return []

    def _tidy(self, logits: torch.Tensor) -> None:
        """Drop the target's islands, fill its holes, and drop specks of its parts."""
        target, *parts = masks = (logits > 0).cpu().numpy()
        kept = masks.copy()
        if self.plan.one_piece:
            kept[0] = ndimage.binary_fill_holes(largest_piece(target))
        for index, part in enumerate(parts, start=1):
            pieces, sizes = pieces_of(part & kept[0])
            kept[index] = part & ((sizes >= SMALLEST_PIECE_VOXELS)[pieces] | ~kept[0])
        changed = torch.from_numpy(kept != masks).to(logits.device)
        logits[changed] = -SURE * logits[changed].sign()


def region_around(
    mask: Mask, axes: Axes, scan: Volume, margin_mm: float
) -> tuple[tuple[slice, ...], Axes]:
    """The part of a canonical scan that covers a mask on `axes`, or a corner if that is empty."""
    box, region, found = [], [], bounding_box(mask) or (slice(0, 1),) * 3
    for own, other, side in zip(axes_of(scan), axes, found, strict=True):
        reach_mm = other[side].positions_mm.tolist()
        box.append(own.covering(reach_mm[0] - margin_mm, reach_mm[-1] + margin_mm))
        region.append(own[box[-1]])
    return tuple(box), region


def _in_tiles(network: UNet, inputs: torch.Tensor) -> torch.Tensor:
    depth = max(TILE_VOXELS // prod(inputs.shape[2:]) // TILE_OVERLAP, 2) * TILE_OVERLAP
    tiles = []
    for start in range(0, inputs.shape[1], depth):
        before = min(start, TILE_OVERLAP)
        with mixed_precision(inputs.device):
            logits = network(inputs[None, :, start - before : start + depth + TILE_OVERLAP])
        tiles.append(logits[0, :, before : before + depth])
    return torch.cat(tiles, dim=1).contiguous()


def paint(logits: torch.Tensor, source: Axes, target: Axes, labels: NDArray[np.uint8]) -> None:
    """Interpolate logits, not labels, so that borders stay smooth on a finer grid."""
    for slab in slabs([target[0].count, len(logits) * target[1].count, target[2].count]):
        inside, *parts = resample(logits, source, [target[0][slab], *target[1:]])
        label, best = torch.ones_like(inside, dtype=torch.uint8), torch.zeros_like(inside)
        for number, part in enumerate(parts, start=2):
            label.masked_fill_(part > best, number)
            best = torch.maximum(best, part)
        labels[slab] = (label * (inside > 0)).cpu().numpy()
