"""Margins and cut vessels, which are both found on the cut surface."""

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from inference.planning.figures import Clearance, Resection, VesselCut
from inference.planning.specimen import Specimen
from inference.volumes.geometry import Vector, transform
from inference.volumes.structures import VESSEL

STEP_MM = 0.7


def assess(specimen: Specimen) -> Resection:
    liver = specimen.liver
    surface = specimen.cut_surface(STEP_MM)
    surface_mm = surface * liver.labels.spacing_mm
    lesions = [_clearance(specimen, at, surface_mm) for at in range(len(liver.lesions))]
    margins_mm = [each.margin_mm for each in lesions if each.margin_mm is not None]
    assessed = liver.report.volumes_ml.get("vessel") is not None
    return Resection(
        **dict(specimen.division()),
        smallest_margin_mm=min(margins_mm, default=None),
        lesions=lesions,
        vessel_cuts=_vessel_cuts(specimen, surface) if assessed else None,
    )


def _clearance(specimen: Specimen, at: int, surface_mm: Vector) -> Clearance:
    liver = specimen.liver
    removed = specimen.holds(liver.lesions[at].indices.astype(float))
    if not removed.any():
        return Clearance(lesion=at + 1, fate="left in the remnant", margin_mm=None)
    if not removed.all():
        return Clearance(lesion=at + 1, fate="cut through", margin_mm=0)
    if not len(surface_mm):
        return Clearance(lesion=at + 1, fate="removed", margin_mm=None)
    # A bound from a few places lets the search give up early on all that are further away.
    lesion = liver.lesion_surfaces[at]
    bound_mm = lesion.query(surface_mm[:: len(surface_mm) // 300 + 1])[0].min()
    nearest_mm = lesion.query(surface_mm, distance_upper_bound=bound_mm)[0].min()
    return Clearance(lesion=at + 1, fate="removed", margin_mm=round(min(nearest_mm, bound_mm), 1))


def _vessel_cuts(specimen: Specimen, surface: Vector) -> list[VesselCut]:
    labels = specimen.liver.labels
    places = surface[specimen.liver.label_at(surface) == VESSEL]
    if not len(places):
        return []
    tree = KDTree(np.rint(places))
    touching = tree.sparse_distance_matrix(tree, 1, p=np.inf, output_type="coo_matrix")
    touching.data[:] = 1
    count, groups = connected_components(touching, directed=False)
    points_mm = transform(labels.voxel_to_world, places)
    cuts = [_vessel_cut(points_mm[groups == group]) for group in range(count)]
    return sorted(cuts, key=lambda cut: -cut.diameter_mm)


def _vessel_cut(points_mm: Vector) -> VesselCut:
    """However slanted the cut, the narrow axis of its ellipse is the vessel's diameter."""
    variance = np.linalg.eigvalsh(np.cov(points_mm.T, bias=True))[1] + STEP_MM**2 / 12
    x, y, z = points_mm.mean(axis=0).round(1).tolist()
    return VesselCut(point_ras_mm=(x, y, z), diameter_mm=round(4 * float(np.sqrt(variance)), 1))
