"""A ball of liver with a round lesion and a straight vein, on an oblique, anisotropic grid."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from inference.volumes.volume import LabelMap, Volume

SPACING_MM = np.array([0.9, 1.2, 2.5])
AXES = Rotation.from_euler("xyz", [14, -9, 23], degrees=True).as_matrix()
CENTRE, LIVER_MM = np.array([40.0, -25.0, 310.0]), 60
LESION_AT, LESION_MM = CENTRE + np.array([28.0, 6.0, 9.0]), 11
VEIN_AT, VEIN_MM = CENTRE + np.array([0.0, -22.0, -14.0]), 4
"""It runs from left to right."""


def ball_ml(radius_mm):
    return 4 / 3 * np.pi * radius_mm**3 / 1000


def cap_ml(from_centre_mm, radius_mm=LIVER_MM):
    height_mm = np.clip(radius_mm - from_centre_mm, 0, 2 * radius_mm)
    return np.pi * height_mm**2 * (3 * radius_mm - height_mm) / 3000


@cache
def known_shapes():
    """The scan, in which the liver's edge is soft and halfway at its radius, and its labels."""
    shape, affine = np.array([160, 120, 58]), np.eye(4)
    affine[:3, :3] = AXES * SPACING_MM * [-1, 1, 1]
    affine[:3, 3] = CENTRE - affine[:3, :3] @ (shape / 2 - 0.3)
    points = np.moveaxis(np.indices(shape), 0, -1) @ affine[:3, :3].T + affine[:3, 3]
    depth_mm = LIVER_MM - np.linalg.norm(points - CENTRE, axis=-1)
    labels = (depth_mm > 0).astype(np.uint8)
    labels[(np.linalg.norm((points - VEIN_AT)[..., 1:], axis=-1) < VEIN_MM) & (depth_mm > 6)] = 3
    labels[np.linalg.norm(points - LESION_AT, axis=-1) < LESION_MM] = 2
    values = np.interp(depth_mm, [-8, -3, 3], [-1000, -100, 100]) + np.choose(
        labels, [0, 0, -60, 80]
    )
    return Volume(np.rint(values).astype(np.int16), affine), LabelMap(labels, affine)


def upright_shapes():
    """The same voxels along the patient's axes, as `series_of` needs them."""
    return [replace(grid, voxel_to_world=np.diag([*SPACING_MM, 1])) for grid in known_shapes()]
