"""The map of a scan's gas and its CT slices, on which a trainee sees where the scope is."""

import base64
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inference.colonography.gas import Gas
from inference.frames.images import encoded, resized
from inference.refusal import Refusal
from inference.volumes.geometry import Vector, transform
from inference.volumes.volume import Volume

PLANES = {"axial": (0, 1), "coronal": (0, 2), "sagittal": (1, 2)}
"""The axes across and down each. Both run backwards, as radiologists hang them."""

WINDOW_HU, WIDTH = (-1000, 400), 240


@dataclass(frozen=True, eq=False)
class Charts:
    scan: Volume
    """Canonical."""

    gas: Gas

    @cached_property
    def map(self) -> str:
        """From the front, like a barium enema."""
        thickness = (self.gas.clearance_mm > 0).sum(axis=1) * self.gas.cell_mm[1]
        return self._picture(1 - np.exp(-thickness / 45), PLANES["coronal"], 2 * WIDTH)

    def on_map(self, points: ArrayLike) -> Vector:
        return self._shares(points)[..., PLANES["coronal"]]

    def slices(self, point: Vector) -> dict[str, tuple[str, tuple[float, float]]]:
        """Each plane through `point` as a data URL, with the point's place in it."""
        shares, found = self._shares(point), {}
        for name, (across, down) in PLANES.items():
            axis = 3 - across - down
            index = int(
                np.clip((1 - shares[axis]) * self.scan.shape[axis], 0, self.scan.shape[axis] - 1)
            )
            plane = (
                np.moveaxis(self.scan.voxels, axis, 0)[index] - np.float32(WINDOW_HU[0])
            ) / np.ptp(WINDOW_HU)
            found[name] = (
                self._picture(plane, (across, down), WIDTH),
                (float(shares[across]), float(shares[down])),
            )
        return found

    def point_at(self, chart: str, x: float, y: float, near: Vector | None) -> Vector:
        """Under a click on a slice through `near`, or the roomiest gas under one on the map."""
        shares = np.zeros(3) if near is None else self._shares(near)
        shares[list(PLANES.get(chart, PLANES["coronal"]))] = x, y
        if chart not in PLANES:
            shares = np.tile(shares, (256, 1))
            shares[:, 1] = np.linspace(0, 1, 256)
        points = np.atleast_2d(
            transform(self.scan.voxel_to_world, (1 - shares) * self.scan.shape - 0.5)
        )
        if not (room := self.gas.clearance_at(points)).any():
            raise Refusal("There is no air-filled organ there. Click inside the gas.")
        return points[room.argmax()]  # type: ignore[no-any-return]

    def _shares(self, points: ArrayLike) -> Vector:
        voxels = transform(np.asarray(np.linalg.inv(self.scan.voxel_to_world), float), points)
        return np.asarray(1 - (voxels + 0.5) / np.array(self.scan.shape))

    def _picture(self, plane: NDArray[Any], axes: tuple[int, int], width: int) -> str:
        width_mm, height_mm = (self.scan.shape * self.scan.spacing_mm)[list(axes)]
        grey = np.ascontiguousarray((255 * plane[::-1, ::-1].T.clip(0, 1)).astype(np.uint8))
        content = encoded(
            resized(grey, width, max(round(width * height_mm / width_mm), 1)), ".jpg", quality=75
        )
        return f"data:image/jpeg;base64,{base64.b64encode(content).decode()}"
