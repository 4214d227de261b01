"""A labelled scan, held in the form that patches are cut from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import ndimage
from torch.nn import functional

from inference.segmentation.intensity import Window, window_for
from inference.segmentation.plan import Plan
from inference.segmentation.resampling import axes_of, resample, respaced, sample_scan
from inference.training.shelf import Shelf
from inference.volumes.geometry import Vector, bounding_box, grown
from inference.volumes.volume import LabelMap, Volume

CPU = torch.device("cpu")
OVERSAMPLING = 0.75
"""Layers are kept a little finer than patches, so that rotating them blurs less."""

SEEDS = 2000
SPECK_VOXELS = 50


@dataclass(frozen=True, eq=False)
class Layers:
    """The image from 0 to 1, then the target's share of each voxel, then each part's."""

    values: torch.Tensor
    spacing_mm: Vector
    """Along z, y and x, like every position here."""

    @property
    def extent_mm(self) -> Vector:
        return self.spacing_mm * [size - 1 for size in self.values.shape[1:]]

    def on(self, shelf: Shelf) -> "Layers":
        return Layers(torch.from_numpy(shelf.keep(self.values.numpy())), self.spacing_mm)

    def cut(
        self, centre_mm: Vector, steps_mm: Vector, size: Sequence[int], device: torch.device
    ) -> torch.Tensor:
        """The layers on a grid whose axes are the columns of `steps_mm`, then "inside the scan"."""
        shape = np.array(self.values.shape[1:])
        centre = np.clip(centre_mm / self.spacing_mm, 0, shape - 1)
        half_axes = steps_mm * np.array(size) / 2 / self.spacing_mm[:, None]
        reach = np.abs(half_axes).sum(axis=1) + 1
        low = np.maximum(centre - reach, 0).astype(int)
        high = np.minimum(centre + reach + 1, shape).astype(int)
        block = self.values[:, low[0] : high[0], low[1] : high[1], low[2] : high[2]]
        # affine_grid wants x, y, z rows and columns, in units of half the block.
        theta = np.column_stack([half_axes[:, ::-1], centre - (low + high - 1) / 2])
        theta = (2 * theta / (high - low)[:, None])[::-1].copy()
        matrix = torch.tensor(theta[None], dtype=torch.float32, device=device)
        grid = functional.affine_grid(matrix, [1, 1, *size], align_corners=False)
        cut = functional.grid_sample(
            block[None].to(device, torch.float32), grid, "bilinear", "border", False
        )
        return torch.cat([cut[0], (grid.abs() <= 1).all(dim=-1)])


@dataclass(frozen=True, eq=False)
class Example:
    whole: Layers
    around_target: Layers
    labelled: list[bool]
    target_median: float
    target_centre_mm: Vector
    """In `whole`."""

    seeds_mm: list[Vector]
    """Where in `around_target` to centre patches: on the target's surface, then in each part."""


def make_example(
    scan: Volume, labels: LabelMap, labelled: frozenset[str], plan: Plan, shelf: Shelf
) -> Example:
    window = window_for(scan, plan)
    whole = layers_of(scan, labels, window, np.full(3, plan.coarse_mm), structures=1)
    box = bounding_box(labels.voxels) or tuple(slice(0, size) for size in scan.shape)
    centre_mm = np.array([(side.start + side.stop) / 2 for side in box]) * scan.spacing_mm
    box = grown(box, 2.5 * plan.margin_mm / scan.spacing_mm, scan.shape)
    near = layers_of(
        scan.cropped(box), labels.cropped(box), window, np.array(plan.fine_mm), len(plan.structures)
    )
    target, *parts = (near.values[1:] >= 0.5).numpy()
    surface = target & ~ndimage.binary_erosion(target, iterations=3)
    return Example(
        whole.on(shelf),
        near.on(shelf),
        labelled=[name in labelled for name in plan.structures],
        target_median=float(near.values[0][target].median().nan_to_num(0.5)),
        target_centre_mm=centre_mm[::-1],
        seeds_mm=[seeds_in(mask) * near.spacing_mm for mask in (surface, *parts)],
    )


def layers_of(
    scan: Volume, labels: LabelMap, window: Window, spacing_mm: Vector, structures: int
) -> Layers:
    source = axes_of(scan)
    target = respaced(source, np.maximum(scan.spacing_mm, OVERSAMPLING * spacing_mm))
    values = [sample_scan(scan, source, target, window, CPU).half()]
    for label in range(1, structures + 1):
        mask = label == labels.voxels.T if label > 1 else labels.voxels.T > 0
        values.append(
            resample(torch.from_numpy(np.asarray(mask, np.float32)), source, target).half()
        )
    return Layers(torch.stack(values), np.array([axis.step_mm for axis in target]))


def seeds_in(mask: NDArray[np.bool_]) -> Vector:
    """Each piece is drawn by its width, not its volume, or small lesions would never be seen."""
    if not mask.any():
        return np.empty((0, 3))
    pieces = ndimage.label(mask)[0][mask]
    chances = np.maximum(np.bincount(pieces)[pieces], SPECK_VOXELS) ** (-2 / 3)
    points = np.argwhere(mask).astype(np.float64)
    return np.random.default_rng(0).choice(points, SEEDS, p=chances / chances.sum())
