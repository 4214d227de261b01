"""The part of a liver that some cuts remove, and the surface that they leave."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy import linalg, ndimage

from inference.liver.lesions import Piece
from inference.planning.cuts import Cuts, CuttingPlane
from inference.planning.figures import Division, Portion
from inference.planning.liver import Liver, values_at
from inference.planning.runs import Stretches, stretches_of, union
from inference.volumes.geometry import Vector
from inference.volumes.masks import Mask
from inference.volumes.volume import LabelMap

BEYOND_MM = 1e-3


class Specimen:
    def __init__(self, liver: Liver, cuts: Cuts) -> None:
        self.liver = liver
        self.wedges = [np.array([self._depth(plane) for plane in each]) for each in cuts.pieces()]
        self.envelopes = [liver.envelope(margin) for margin in cuts.margins]

    def division(self) -> Division:
        liver, region = self.liver, self._region()
        healthy = liver.whole.total - liver.diseased.total

        def portion(voxels: float, diseased: float) -> Portion:
            share = max(voxels - diseased, 0) / max(healthy, 1)
            return Portion(
                volume_ml=round(max(voxels, 0) * liver.labels.voxel_ml, 2),
                lesion_free_ml=round(share * healthy * liver.labels.voxel_ml, 2),
                percent=None if liver.report.at_least else round(100 * share, 2),
            )

        removed, diseased = liver.whole.within(region), liver.diseased.within(region)
        return Division(
            remnant=portion(liver.whole.total - removed, liver.diseased.total - diseased),
            resected=portion(removed, diseased),
        )

    def holds(self, places: Vector) -> Mask:
        held = np.zeros(len(places), bool)
        for wedge in self.wedges:
            held |= (wedge[:, :3] @ places.T + wedge[:, 3:] >= 0).all(axis=0)
        for envelope in self.envelopes:
            corner = [side.start for side in envelope.piece.box]
            held |= values_at(envelope.piece.mask, places - corner) > 0
        return held

    def cut_surface(self, step_mm: float) -> Vector:
        """Places where the remnant meets the specimen: on planes `step_mm` apart, else voxels."""
        found = [np.empty((0, 3)), *self._around_envelopes()]
        for wedge in self.wedges:
            for depth in wedge:
                # Just outside it, so that a face where two pieces meet is no cut.
                places = self._across(depth + np.r_[0, 0, 0, BEYOND_MM], step_mm)
                depths_mm = wedge[:, :3] @ places.T + wedge[:, 3:]
                found.append(places[(depths_mm > -2 * BEYOND_MM).all(axis=0)])
        places = np.concatenate(found)
        places = places[self.liver.label_at(places) > 0]
        return places[~self.holds(places)]

    def as_labels(self, like: LabelMap) -> LabelMap:
        """1 where it is, on the grid of the labels that the liver was made from."""
        labels, inside = LabelMap.empty_like(like), self.liver.labels.voxels > 0
        cropped = labels.canonical().voxels[self.liver.box]
        for k in range(inside.shape[2]):
            i, j = np.nonzero(inside[:, :, k])
            cropped[i, j, k] = self.holds(np.column_stack([i, j, np.full(len(i), float(k))]))
        return labels

    def _depth(self, plane: CuttingPlane) -> Vector:
        """Its product with a place and 1 is how many millimetres that lies on the removed side."""
        normal = np.divide(plane.normal, np.linalg.norm(plane.normal))
        in_world = np.r_[normal, -normal @ plane.point_ras_mm]
        return np.asarray(in_world @ self.liver.labels.voxel_to_world)

    def _region(self) -> Stretches:
        liver, (width, height, _) = self.liver, self.liver.labels.shape
        regions = [stretches_of(each.runs, liver.labels.shape) for each in self.envelopes]
        row_starts = liver.rows @ [width, width * height]
        for wedge in self.wedges:
            starts, ends = np.zeros(len(row_starts)), np.full(len(row_starts), float(width))
            for depth in wedge:
                slope = depth[0] or 1e-12
                crossings = 0.5 - (liver.probes @ depth[1:3] + depth[3]) / slope
                if slope > 0:
                    starts = np.maximum(starts, crossings)
                else:
                    ends = np.minimum(ends, crossings)
            regions.append((np.column_stack([starts, ends]) + row_starts[:, None])[starts < ends])
        return union(regions)

    def _across(self, depth: Vector, step_mm: float) -> Vector:
        """A square lattice on a plane, which covers the liver's box."""
        spacing_mm = self.liver.labels.spacing_mm
        normal = depth[:3] / spacing_mm
        sides = linalg.null_space(normal[None]).T
        corners = np.array(list(product(*[(-0.5, n - 0.5) for n in self.liver.labels.shape])))
        extents_mm = sides @ (corners * spacing_mm).T
        u, v = np.meshgrid(*[np.arange(each.min(), each.max(), step_mm) for each in extents_mm])
        lattice_mm = np.column_stack([u.ravel(), v.ravel()]) @ sides - depth[3] * normal
        return np.asarray(lattice_mm / spacing_mm)

    def _around_envelopes(self) -> Iterator[Vector]:
        for envelope in self.envelopes:
            box, mask = envelope.piece.box, envelope.piece.mask
            yield Piece(box, ndimage.binary_dilation(mask) & ~mask).indices.astype(float)
