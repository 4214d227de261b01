"""A series' voxels, decoded once and stored in the order and the portions that the viewer wants."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np
from django.core.files.storage import default_storage
from isal import igzip
from numpy.typing import NDArray
from pydantic import BaseModel

from inference.volumes.geometry import LPS_TO_RAS, Affine, affine_from, shifted, transform
from inference.volumes.hounsfield import in_hounsfield_units
from inference.volumes.volume import Grid, LabelMap, Volume
from webapp.jobs.work import Work

SLAB_SLICES = 16
Triple = tuple[float, float, float]


def as_displayed(grid: Grid) -> NDArray[Any]:
    """A view indexed by axial slice from the feet, row from the front, column from the right."""
    return grid.canonical().voxels[::-1, ::-1].T


def packed(values: NDArray[Any]) -> bytes:
    return bytes(igzip.compress(np.ascontiguousarray(values).data, compresslevel=1))


class Display(BaseModel):
    """The grid of `as_displayed` in DICOM's patient space (LPS), columns first."""

    dimensions: tuple[int, int, int]
    spacing_mm: Triple
    origin_mm: Triple
    directions: tuple[Triple, Triple, Triple]
    slices: int
    step_mm: float
    """As acquired, which need not be axially."""

    dtype: str
    slab_slices: int
    hounsfield: bool
    oriented: bool
    usual_range: tuple[float, float]
    notes: list[str]

    @classmethod
    def of(cls, volume: Volume) -> Self:
        grid = volume.canonical()
        steps = grid.voxel_to_world[:3, :3].T * [[-1], [-1], [1]] * LPS_TO_RAS
        corner = transform(grid.voxel_to_world, (grid.shape[0] - 1, grid.shape[1] - 1, 0))
        return cls.model_validate(
            {
                "dimensions": grid.shape,
                "spacing_mm": grid.spacing_mm.tolist(),
                "origin_mm": (corner * LPS_TO_RAS).tolist(),
                "directions": (steps / grid.spacing_mm[:, None]).tolist(),
                "slices": volume.shape[2],
                "step_mm": volume.spacing_mm[2],
                "dtype": grid.voxels.dtype.name,
                "slab_slices": SLAB_SLICES,
                "hounsfield": in_hounsfield_units(volume),
                "oriented": volume.oriented,
                "usual_range": np.percentile(grid.voxels[::4, ::4, ::2], [0.5, 99.5]).tolist(),
                "notes": volume.notes,
            }
        )

    @property
    def voxel_to_world(self) -> Affine:
        steps = np.multiply(self.directions, LPS_TO_RAS) * np.array(self.spacing_mm)[:, None]
        return affine_from(list(steps), LPS_TO_RAS * self.origin_mm)

    def labelled_slices(self, overlay: str) -> LabelMap:
        """Of a stored overlay, only the slices from the first with a label to the last."""
        columns, rows, slices = self.dimensions
        labelled = {}
        with default_storage.open(overlay) as file, igzip.open(file) as stream:
            for number in range(slices):
                if (values := np.frombuffer(stream.read(rows * columns), np.uint8)).any():
                    labelled[number] = values.reshape(rows, columns)
        first = min(labelled, default=0)
        voxels = np.zeros((max(labelled, default=0) - first + 1, rows, columns), np.uint8)
        for number, values in labelled.items():
            voxels[number - first] = values
        affine = shifted(self.voxel_to_world, (0, 0, first))
        return LabelMap(voxels.T, affine, oriented=self.oriented)


class StoredVolume(BaseModel):
    shape: tuple[int, ...]
    voxel_to_world: list[list[float]]
    modality: str | None
    display: Display
    slabs: list[str]

    @classmethod
    def store(cls, volume: Volume, work: Work) -> Self:
        slices = as_displayed(volume)
        portions = [slices[at : at + SLAB_SLICES] for at in range(0, len(slices), SLAB_SLICES)]
        with ThreadPoolExecutor(4) as pool:
            slabs = list(pool.map(lambda portion: work.store(packed(portion)), portions))
        return cls(
            shape=volume.shape,
            voxel_to_world=volume.voxel_to_world.tolist(),
            modality=volume.modality,
            display=Display.of(volume),
            slabs=slabs,
        )

    def load(self) -> Volume:
        """On the grid that the reader gave."""
        display = self.display
        voxels = np.empty(self.shape, display.dtype, order="F")
        volume = Volume(
            voxels,
            np.array(self.voxel_to_world),
            self.modality,
            tuple(display.notes),
            oriented=display.oriented,
        )
        slices = as_displayed(volume)

        def fill(number: int) -> None:
            portion = slices[number * display.slab_slices :][: display.slab_slices]
            with default_storage.open(self.slabs[number]) as file:
                values = np.frombuffer(igzip.decompress(file.read()), display.dtype)
            portion[:] = values.reshape(portion.shape)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(fill, range(len(self.slabs))))
        return volume
