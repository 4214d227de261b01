"""The virtual endoscope: a wide-angle lens with a light at its tip."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from inference.colonography.gas import Gas
from inference.frames.images import Picture
from inference.rendering.camera import View
from inference.rendering.caster import RayCaster
from inference.rendering.look import Look, Quality
from inference.rendering.presets import WALL
from inference.volumes.geometry import Vector, bounding_box, grown, transform
from inference.volumes.volume import Volume

HALF_FIELD = np.radians(48)
"""To the middle of a side. The diagonal spans about 135 degrees."""

SMOOTHING_MM, MARGIN_MM = 0.9, 12
QUALITY = Quality(step_voxels=1)


class Scope:
    def __init__(self, scan: Volume, gas: Gas) -> None:
        scan, self.gas = scan.canonical(), gas
        cells = bounding_box(gas.clearance_mm) or (slice(0, 1),) * 3
        ends = np.array([[side.start for side in cells], [side.stop for side in cells]])
        voxels = transform(np.linalg.inv(scan.voxel_to_world) @ gas.cell_to_world, ends).astype(int)
        box = tuple(slice(max(low, 0), high) for low, high in voxels.T)
        near = scan.cropped(grown(box, MARGIN_MM / scan.spacing_mm, scan.shape))
        # Noise would roughen the wall, and tagged fluid would push it into the lumen.
        values = near.voxels.clip(-1000, 50).astype(np.int16, order="F")
        ndimage.gaussian_filter(
            values.T, (SMOOTHING_MM / near.spacing_mm)[::-1], output=values.T, truncate=2.5
        )
        self.caster = RayCaster(replace(near, voxels=values), known_hounsfield=True)

    def picture(self, pose: Vector, size: tuple[int, int]) -> Picture:
        """`pose` has the columns right, up, back and position."""
        # As a real scope does, it dims its light near a wall.
        ahead = pose[:, 3] - np.outer([0, 4, 8], pose[:, 2])
        look = Look(WALL, brightness=7 + 1.25 * float(self.gas.clearance_at(ahead).mean()))
        return np.ascontiguousarray(
            self.caster.render(look, [_view(pose, size)], size, QUALITY)[..., :3]
        )

    def depths_mm(self, pose: Vector, size: tuple[int, int]) -> NDArray[np.float32]:
        return self.caster.depths(Look(WALL), _view(pose, size), size, QUALITY)


def _view(pose: Vector, size: tuple[int, int]) -> View:
    across, down = HALF_FIELD * np.array(size) / max(size)
    return View.from_pose(pose, (-across, across, -down, down))
