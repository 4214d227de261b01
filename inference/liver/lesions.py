"""Each lesion's size, place and distance from vessels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import ConvexHull, KDTree, QhullError
from scipy.spatial.distance import pdist

from inference.liver.report import Lesion
from inference.volumes.geometry import Box, Vector, bounding_box, transform
from inference.volumes.masks import Mask, pieces_of
from inference.volumes.structures import LESION, VESSEL
from inference.volumes.volume import LabelMap, Volume


@dataclass(frozen=True, eq=False)
class Piece:
    """One connected lesion in a canonical array."""

    box: Box
    mask: Mask
    """Inside `box`."""

    @property
    def indices(self) -> NDArray[np.intp]:
        return np.asarray(np.argwhere(self.mask) + [side.start for side in self.box])

    def centre_mm(self, labels: LabelMap) -> Vector:
        """The centroid of a crescent lies outside it, so take the nearest voxel that does not."""
        indices = self.indices
        centre = indices.mean(axis=0)
        nearest = indices[np.linalg.norm((indices - centre) * labels.spacing_mm, axis=1).argmin()]
        outside = (np.abs(nearest - centre) > 0.5).any()
        return transform(labels.voxel_to_world, nearest if outside else centre)

    def diameter_mm(self, spacing_mm: Vector) -> float:
        """The longest axial chord.

        Outermost voxel centres lie inside the true outline, by about half a voxel in all.
        """
        slices = (np.argwhere(plane) * spacing_mm[:2] for plane in self.mask.transpose(2, 0, 1))
        return max(map(_longest_chord, slices)) + float(spacing_mm[:2].mean()) / 2


def separate(mask: Mask, corner: Sequence[int] = (0, 0, 0)) -> Iterator[Piece]:
    """`corner` is where the mask starts in a larger array, in which the pieces are then placed."""
    if (around := bounding_box(mask)) is None:
        return
    pieces, _ = pieces_of(mask[around])
    starts = [side.start + at for side, at in zip(around, corner, strict=True)]
    for number, box in enumerate(ndimage.find_objects(pieces), start=1):
        placed = tuple(slice(at + s.start, at + s.stop) for at, s in zip(starts, box, strict=True))
        yield Piece(placed, pieces[box] == number)


def largest_first(labels: LabelMap) -> list[Piece]:
    if (box := bounding_box(labels.voxels)) is None:
        return []
    pieces = separate(labels.voxels[box] == LESION, [side.start for side in box])
    return sorted(pieces, key=lambda piece: -piece.mask.sum())


def pieces_for(lesions: Sequence[Lesion], labels: LabelMap) -> list[Piece]:
    """The voxels of a report's lesions. They are matched by place, as two may be of one size."""
    pieces = largest_first(labels)
    if not lesions or lesions[0].centre_mm is None:
        return pieces[: len(lesions)]
    centres = KDTree([piece.centre_mm(labels) for piece in pieces])
    return [pieces[at] for at in centres.query([each.centre_mm for each in lesions])[1]]


def measure_lesions(scan: Volume, labels: LabelMap, hounsfield: bool) -> list[Lesion]:
    """Both on one canonical grid."""
    spacing_mm = labels.spacing_mm
    vessel_voxels = np.argwhere(labels.voxels == VESSEL)
    vessels = KDTree(vessel_voxels * spacing_mm) if len(vessel_voxels) else None
    lesions = []
    for number, piece in enumerate(largest_first(labels), start=1):
        x, y, z = piece.centre_mm(labels).round(1).tolist()
        mean_hu = round(float(scan.voxels[piece.box][piece.mask].mean()), 1)
        lesions.append(
            Lesion(
                number=number,
                volume_ml=round(int(piece.mask.sum()) * labels.voxel_ml, 3),
                diameter_mm=round(piece.diameter_mm(spacing_mm), 1),
                mean_hu=mean_hu if hounsfield else None,
                centre_ras_mm=(x, y, z) if labels.oriented else None,
                centre_in_file_mm=None if labels.oriented else (x, y, z),
                vessel_distance_mm=_gap_mm(piece, vessels, spacing_mm) if vessels else None,
            )
        )
    return lesions


def _longest_chord(points_mm: Vector) -> float:
    if len(points_mm) > 50:
        try:
            points_mm = points_mm[ConvexHull(points_mm).vertices]
        except QhullError:  # All in one line.
            points_mm = points_mm[[0, -1]]
    return float(pdist(points_mm).max(initial=0))


def _gap_mm(piece: Piece, vessels: KDTree, spacing_mm: Vector) -> float:
    """Between the nearest voxels' faces, not their centres, so that it never overstates."""
    surface = Piece(piece.box, piece.mask & ~ndimage.binary_erosion(piece.mask))
    points_mm = surface.indices * spacing_mm
    _, nearest = vessels.query(points_mm)
    gaps_mm = (np.abs(vessels.data[nearest] - points_mm) - spacing_mm).clip(min=0)
    return round(float(np.linalg.norm(gaps_mm, axis=1).min()), 1)
