"""Voxels that know where they are."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from nibabel import orientations
from numpy.typing import NDArray

from inference.volumes.geometry import Affine, Box, Vector, same_grid, shifted

SYNTHETIC = "This scan is synthetic. It shows no real patient."
UNORIENTED = "The file does not record the patient's orientation, so left and right are unknown."


@dataclass(frozen=True, eq=False)
class Grid:
    """A regular, orthogonal array indexed [i, j, k], and its place in RAS millimetres."""

    voxels: NDArray[Any]
    voxel_to_world: Affine
    oriented: bool = field(default=True, kw_only=True)
    """False if the file does not say which way the patient lies, so the axes are a guess."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.voxels.shape

    @property
    def spacing_mm(self) -> Vector:
        spacing: Vector = np.linalg.norm(self.voxel_to_world[:3, :3], axis=0)
        return spacing

    @property
    def voxel_ml(self) -> float:
        return float(self.spacing_mm.prod()) / 1000

    def canonical(self) -> Self:
        """A view of the same voxels whose axes run to the right, the front and the head."""
        turns = orientations.io_orientation(self.voxel_to_world)
        return replace(
            self,
            voxels=orientations.apply_orientation(self.voxels, turns),
            voxel_to_world=self.voxel_to_world @ orientations.inv_ornt_aff(turns, self.shape),
        )

    def cropped(self, box: Box) -> Self:
        """A view of the voxels inside `box`, each still in its place."""
        corner = [side.start for side in box]
        return replace(
            self, voxels=self.voxels[box], voxel_to_world=shifted(self.voxel_to_world, corner)
        )

    def shares_grid_with(self, other: "Grid") -> bool:
        return self.shape == other.shape and same_grid(
            self.voxel_to_world, other.voxel_to_world, self.shape
        )


@dataclass(frozen=True, eq=False)
class Volume(Grid):
    """A scan's intensities; Hounsfield units for CT."""

    modality: str | None = None
    """DICOM's code, such as "CT" or "MR". NIfTI records none."""

    notes: tuple[str, ...] = ()
    """What the reader had to do or assume, for whoever relies on the result."""

    def noted(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    def unoriented(self) -> Self:
        return replace(self.noted(UNORIENTED), oriented=False)


@dataclass(frozen=True, eq=False)
class LabelMap(Grid):
    """One structure number per voxel, 0 for none. Never interpolated as a number."""

    @classmethod
    def empty_like(cls, grid: Grid) -> Self:
        return cls(
            np.zeros(grid.shape, np.uint8, order="F"), grid.voxel_to_world, oriented=grid.oriented
        )
