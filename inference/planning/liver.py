"""A liver made ready for many cuts in quick succession."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree

from inference.liver.lesions import Piece, pieces_for
from inference.liver.report import Report
from inference.planning.cuts import Margin
from inference.planning.runs import Tally, runs_of
from inference.refusal import Refusal
from inference.volumes.geometry import Vector, bounding_box, grown
from inference.volumes.structures import LESION, is_liver
from inference.volumes.volume import LabelMap

PLASTIC = 1.324717957244746
"""Multiples of its inverse powers fill a square more evenly than random points do."""


@dataclass(frozen=True, eq=False)
class Envelope:
    """A lesion with a margin around it."""

    piece: Piece
    runs: NDArray[np.intp]


class Liver:
    """Places in it are voxel indices of `labels`, which is canonical and cropped."""

    def __init__(self, labels: LabelMap, report: Report) -> None:
        labels = labels.canonical()
        if not is_liver(report.structures) or (box := bounding_box(labels.voxels)) is None:
            raise Refusal("A resection can be planned only on a segmentation of the liver.")
        self.box, self.report = box, report
        self.labels = LabelMap(labels.voxels[box].copy("F"), labels.cropped(box).voxel_to_world)
        self.whole, self.diseased = (
            Tally(self.labels.voxels > 0),
            Tally(self.labels.voxels == LESION),
        )
        self.rows = np.argwhere(self.labels.voxels.any(axis=0).T)[:, ::-1]
        # Each row is probed off its middle, or a plane along thick slices would move in jumps.
        offsets = np.outer(np.arange(len(self.rows)), [1 / PLASTIC, 1 / PLASTIC**2]) % 1 - 0.5
        self.probes = self.rows + offsets
        self.envelope = lru_cache(maxsize=64)(self._envelope)

    @cached_property
    def lesions(self) -> list[Piece]:
        return pieces_for(self.report.lesions, self.labels)

    @cached_property
    def lesion_surfaces(self) -> list[KDTree]:
        """In millimetres from the first voxel."""
        return [KDTree(faces_of(piece) * self.labels.spacing_mm) for piece in self.lesions]

    def label_at(self, places: Vector) -> NDArray[np.uint8]:
        return values_at(self.labels.voxels, places)

    def _envelope(self, margin: Margin) -> Envelope:
        """Distances are found slice by slice, and then carried up and down, which is exact."""
        if margin.lesion > len(self.report.lesions):
            raise Refusal(f"There is no lesion {margin.lesion} in this segmentation.")
        lesion, spacing_mm = self.lesions[margin.lesion - 1], self.labels.spacing_mm
        box = grown(lesion.box, margin.mm / spacing_mm + 2, self.labels.shape)
        corner = [side.start for side in box]
        outside = np.ones(self.labels.voxels[box].shape, bool, order="F")
        outside[tuple((lesion.indices - corner).T)] = False
        reach = np.full(outside.shape, -np.inf, np.float32, order="F")
        for k in np.flatnonzero(~outside.all(axis=(0, 1))):
            to_centre_mm = ndimage.distance_transform_edt(outside[:, :, k], spacing_mm[:2])
            to_face_mm = (to_centre_mm - spacing_mm[:2].max() / 2).clip(min=0)
            near = to_face_mm <= margin.mm
            reach[near, k] = np.sqrt(margin.mm**2 - to_face_mm[near] ** 2) / spacing_mm[2] + 0.5
        slices = np.arange(np.size(outside, 2), dtype=np.float32)
        from_below = np.maximum.accumulate(slices + reach, axis=2) >= slices
        from_above = np.minimum.accumulate((slices - reach)[..., ::-1], axis=2)[..., ::-1] <= slices
        mask = from_below | from_above
        return Envelope(Piece(box, mask), runs_of(mask, corner))


def faces_of(piece: Piece) -> Vector:
    """The middle of every face between a voxel inside and one outside."""
    corner = np.array([side.start for side in piece.box])
    return np.concatenate(
        [
            np.argwhere(np.diff(piece.mask, axis=axis, prepend=False, append=False))
            + (corner - np.eye(3)[axis] / 2)
            for axis in range(3)
        ]
    )


def values_at(values: NDArray[np.generic], places: Vector) -> NDArray[np.uint8]:
    """Of the nearest voxels, and 0 outside the array."""
    found = ndimage.map_coordinates(values.view(np.uint8), places.T, order=0, mode="grid-constant")
    return np.asarray(found)
