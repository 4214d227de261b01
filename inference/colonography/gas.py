"""Pockets of gas inside the body, on a coarse grid."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from inference.refusal import Refusal
from inference.volumes.geometry import Affine, Box, Vector, coarsened, transform
from inference.volumes.hounsfield import why_not_hounsfield
from inference.volumes.volume import Volume

CELL_MM, GAS_HU = 2.0, -750
SMALLEST_ML = 2
LUNG_ABOVE_HU = 110
"""Lung is tissue with air in it, so even its depths are denser than gas by this much."""


@dataclass(frozen=True, eq=False)
class Pocket:
    box: Box
    clearance_mm: NDArray[np.float32]
    """To the wall, within `box`. 0 outside the pocket."""

    volume_ml: float


@dataclass(frozen=True, eq=False)
class Gas:
    pockets: list[Pocket]
    clearance_mm: NDArray[np.float32]
    cell_to_world: Affine

    @classmethod
    def in_scan(cls, scan: Volume) -> Self:
        if scan.modality == "MR" or why_not_hounsfield(scan):
            raise Refusal("Virtual endoscopy needs a CT in Hounsfield units, and this is none.")
        scan = scan.canonical()
        if scan.voxels.min() > GAS_HU:
            raise Refusal(
                f"This CT has no air-filled lumen to find: its values are clipped at "
                f"{scan.voxels.min():g} HU, so gas looks like fat."
            )
        steps = np.maximum(np.rint(CELL_MM / scan.spacing_mm), 1).astype(int)
        densest, cell_mm = _block_maxima(scan.voxels, steps), steps * scan.spacing_mm
        pieces, _ = ndimage.label(_inside_body(densest < GAS_HU))
        volumes_ml = np.bincount(pieces.ravel()) * cell_mm.prod() / 1000
        purest_hu = float(np.percentile(densest[::2, ::2, ::2], 1))
        pockets, clearance = [], np.zeros(pieces.shape, np.float32)
        for number, box in enumerate(ndimage.find_objects(pieces), start=1):
            if volumes_ml[number] < SMALLEST_ML:
                continue
            mask = pieces[box] == number
            if np.median(densest[box][mask]) > max(purest_hu, -1000) + LUNG_ABOVE_HU:
                continue
            own = ndimage.distance_transform_edt(np.pad(mask, 1), cell_mm)[1:-1, 1:-1, 1:-1]
            pockets.append(Pocket(box, own.astype(np.float32), volumes_ml[number]))
            clearance[box][mask] = own[mask]
        return cls(pockets, clearance, coarsened(scan.voxel_to_world, steps))

    @cached_property
    def world_to_cell(self) -> Affine:
        return np.asarray(np.linalg.inv(self.cell_to_world), float)

    @property
    def cell_mm(self) -> Vector:
        return np.linalg.norm(self.cell_to_world[:3, :3], axis=0)  # type: ignore[no-any-return]

    def clearance_at(self, points: ArrayLike) -> Vector:
        cells = np.atleast_2d(transform(self.world_to_cell, points))
        return np.asarray(ndimage.map_coordinates(self.clearance_mm, cells.T, order=1), float)

    def pocket_at(self, point: ArrayLike) -> Pocket:
        cell = np.rint(transform(self.world_to_cell, point)).astype(int)
        for pocket in self.pockets:
            within = cell - [side.start for side in pocket.box]
            near = tuple(slice(max(at - 1, 0), max(at + 2, 0)) for at in within)
            if pocket.clearance_mm[near].any():
                return pocket
        raise Refusal("There is no air-filled organ at that point. Choose one inside the gas.")


def _block_maxima(voxels: NDArray[np.generic], steps: NDArray[np.int_]) -> NDArray[np.float32]:
    """The densest voxel of each cell, so that a thin wall between two loops survives."""
    for axis, step in enumerate(steps):
        along = np.moveaxis(voxels, axis, 0)
        whole = len(along) // step * step
        densest = along[:whole:step]
        for offset in range(1, step):
            densest = np.maximum(densest, along[offset:whole:step])
        voxels = np.moveaxis(densest, 0, axis)
    return np.ascontiguousarray(voxels, np.float32)


def _inside_body(air: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Slice by slice, since a catheter or a throat joins a lumen to the room."""
    in_plane = np.zeros((3, 3, 3), bool)
    in_plane[..., 1] = ndimage.generate_binary_structure(2, 1)
    pieces, count = ndimage.label(air, in_plane)
    inside = np.ones(count + 1, bool)
    for rim in 0, pieces[[0, -1]], pieces[:, [0, -1]]:
        inside[rim] = False
    # The couch has hollows too. They lie apart from the body, the largest solid piece.
    solid, _ = ndimage.label(ndimage.binary_opening(~air | inside[pieces], in_plane, iterations=4))
    body = solid == 1 + np.bincount(solid.ravel(), minlength=2)[1:].argmax()
    return np.asarray(inside[pieces] & body)
