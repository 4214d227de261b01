"""Resampling along a volume's own axes, as three matrix products on any device."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike

from inference.refusal import Refusal
from inference.segmentation.intensity import Window
from inference.volumes.volume import Grid, Volume

MAX_GRID_VOXELS = 1 << 29
SLAB_VOXELS = 1 << 22
"""Full-resolution work goes slab by slab, which bounds memory and suits the cache."""


@dataclass(frozen=True)
class Axis:
    """Evenly spaced samples along one of a scan's axes, in millimetres from its first voxel."""

    start_mm: float
    step_mm: float
    count: int

    @property
    def positions_mm(self) -> torch.Tensor:
        return self.start_mm + self.step_mm * torch.arange(self.count, dtype=torch.float64)

    def __getitem__(self, part: slice) -> "Axis":
        start, stop, _ = part.indices(self.count)
        return Axis(self.start_mm + start * self.step_mm, self.step_mm, stop - start)

    def respaced(self, step_mm: float) -> "Axis":
        """The same stretch, sampled every `step_mm` about the same centre."""
        count = max(round(self.count * self.step_mm / step_mm), 1)
        slack_mm = (self.count - 1) * self.step_mm - (count - 1) * step_mm
        return Axis(self.start_mm + slack_mm / 2, step_mm, count)

    def covering(self, low_mm: float, high_mm: float) -> slice:
        first = np.floor((low_mm - self.start_mm) / self.step_mm)
        last = np.ceil((high_mm - self.start_mm) / self.step_mm)
        return slice(max(int(first), 0), min(int(last) + 1, self.count))


Axes = Sequence[Axis]
"""Along z, y and x."""


def axes_of(grid: Grid) -> Axes:
    steps = grid.spacing_mm.tolist()
    return [Axis(0, step, count) for step, count in zip(steps, grid.shape, strict=True)][::-1]


def respaced(axes: Axes, spacing_xyz_mm: ArrayLike) -> Axes:
    steps = np.broadcast_to(spacing_xyz_mm, 3)[::-1].tolist()
    grid = [axis.respaced(step) for axis, step in zip(axes, steps, strict=True)]
    if np.prod([float(axis.count) for axis in grid]) > MAX_GRID_VOXELS:
        raise Refusal(f"The model's grid of {min(steps):g} mm is too fine for a scan of this size.")
    return grid


def slabs(shape: Sequence[int]) -> list[slice]:
    depth = max(SLAB_VOXELS // (shape[1] * shape[2]), 1)
    return [slice(start, start + depth) for start in range(0, shape[0], depth)]


def weights(source: Axis, target: Axis) -> torch.Tensor:
    """Linear interpolation going finer; going coarser, the mean of all that a sample covers."""
    inside = target.positions_mm.clamp(source.positions_mm[0], source.positions_mm[-1])
    distance = (inside[:, None] - source.positions_mm).abs()
    reach = (max(source.step_mm, target.step_mm) + source.step_mm) / 2
    overlap = ((reach - distance) / source.step_mm).clamp(0, 1)
    return (overlap / overlap.sum(dim=1, keepdim=True)).float()


def resample(values: torch.Tensor, source: Axes, target: Axes) -> torch.Tensor:
    """`values` has any leading axes, then z, y and x."""
    along_z, along_y, along_x = (
        _bands(*pair, values.device) for pair in zip(source, target, strict=True)
    )
    if target[0] != source[0]:
        rows = values.flatten(-2)
        rows = torch.cat([band @ rows[..., used, :] for band, used in along_z], -2)
        values = rows.unflatten(-1, values.shape[-2:])
    values = torch.cat([values[..., used] @ band.T for band, used in along_x], -1)
    return torch.cat([band @ values[..., used, :] for band, used in along_y], -2)


def _bands(
    source: Axis, target: Axis, device: torch.device
) -> Iterator[tuple[torch.Tensor, slice]]:
    """The weights a few rows at a time, without the zeros that most of each row is."""
    for rows in weights(source, target).split(32):
        first, last = rows.any(dim=0).nonzero()[[0, -1], 0].tolist()
        yield rows[:, first : last + 1].to(device), slice(first, last + 1)


def sample_scan(
    scan: Volume, source: Axes, target: Axes, window: Window, device: torch.device
) -> torch.Tensor:
    """A canonical scan on `target`, with `window` scaled to 0..1. Clipping comes first."""
    voxels = scan.voxels.T
    shrunk = []
    for slab in slabs(voxels.shape):
        values = torch.from_numpy(voxels[slab].astype(np.float32, order="C")).to(device)
        depth = source[0][slab]
        shrunk.append(resample(values.clamp_(*window), [depth, *source[1:]], [depth, *target[1:]]))
    image = resample(torch.cat(shrunk), [source[0], *target[1:]], target)
    return (image - window[0]) / (window[1] - window[0])
