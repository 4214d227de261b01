"""Closed surfaces of each structure, as STL and glTF."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import trimesh
from scipy import ndimage
from skimage.measure import marching_cubes

from inference.volumes.geometry import LPS_TO_RAS, bounding_box, shifted
from inference.volumes.structures import colour_of, structure_mask
from inference.volumes.volume import LabelMap

PADDING = 2
RAS_TO_GLTF = np.array([[-1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 1000]]) / 1000
"""glTF is in metres, with y up and the front facing +z."""

Surfaces = dict[int, trimesh.Trimesh]
"""In RAS millimetres, by label."""


def surfaces_of(labels: LabelMap, structures: Sequence[str]) -> Surfaces:
    surfaces = {}
    for label in range(1, len(structures) + 1):
        mask = structure_mask(labels.voxels, label, structures)
        if (box := bounding_box(mask)) is None:
            continue
        inside = np.pad(mask[box], PADDING).astype(np.float32)
        # Rounds the steps, but keeps every voxel on its own side, so thin vessels survive.
        smooth = 0.85 * ndimage.gaussian_filter(inside, 0.8) + 0.15 * inside
        smooth = np.where(inside, smooth.clip(min=0.55), smooth.clip(max=0.45))
        vertices, faces, _, _ = marching_cubes(smooth, 0.5, gradient_direction="ascent")
        mesh = trimesh.Trimesh(vertices, faces, process=False)
        corner = [side.start - PADDING for side in box]
        surfaces[label] = mesh.apply_transform(shifted(labels.voxel_to_world, corner))
    return surfaces


def write_stl(surfaces: Surfaces, structures: Sequence[str], folder: Path) -> None:
    """One file each, in DICOM's patient millimetres (LPS), which is what 3D Slicer assumes."""
    for label, mesh in surfaces.items():
        name = "".join(c if c.isalnum() else "-" for c in structures[label - 1])
        mesh.copy().apply_transform(np.diag([*LPS_TO_RAS, 1])).export(folder / f"{name}.stl")


def write_glb(surfaces: Surfaces, structures: Sequence[str], path: Path) -> None:
    scene = trimesh.Scene()
    for label, mesh in surfaces.items():
        see_through = label == 1 and len(surfaces) > 1
        material = trimesh.visual.material.PBRMaterial(
            baseColorFactor=[*colour_of(label), 110 if see_through else 255],
            alphaMode="BLEND" if see_through else "OPAQUE",
            metallicFactor=0,
        )
        placed = mesh.copy().apply_transform(RAS_TO_GLTF)
        placed.visual = trimesh.visual.TextureVisuals(material=material)
        scene.add_geometry(placed, geom_name=structures[label - 1])
    path.write_bytes(trimesh.exchange.gltf.export_glb(scene, include_normals=True))
