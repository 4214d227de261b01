"""A scan and its labels as 3D textures, at full and at halved resolutions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray
from scipy import ndimage

from inference.rendering.device import graphics_device
from inference.volumes.geometry import Affine, bounding_box, coarsened, grown
from inference.volumes.volume import LabelMap

BRICK = 4
"""Empty space is skipped in cubes of this many voxels a side."""

CHANNELS = 4
"""Each structure has a channel of its own, except that any after the fourth share the last."""

MASK_MM = 1.0
FORMATS = {
    ("float16", 1): "r16float",
    ("float16", 4): "rgba16float",
    ("int8", 1): "r8sint",
    ("uint8", 4): "rgba8unorm",
}


def texture_of(values: NDArray[Any], dtype: str, dimension: str = "3d") -> wgpu.GPUTexture:
    """From an array indexed by z, y, x and channel, converted and sent a few slices at a time."""
    device, (depth, height, width, channels) = graphics_device(), values.shape
    texture = device.create_texture(
        size=(width, height, depth),
        dimension=dimension,
        format=FORMATS[dtype, channels],
        usage=wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_DST,
    )
    for z in range(0, depth, 32):
        slab = np.ascontiguousarray(values[z : z + 32], dtype)
        layout = {"bytes_per_row": slab[0, 0].nbytes, "rows_per_image": height}
        target = {"texture": texture, "origin": (0, 0, z)}
        device.queue.write_texture(target, slab, layout, (width, height, len(slab)))
        device.queue.submit([])
    return texture


@dataclass(frozen=True, eq=False)
class Block:
    """Values indexed [z, y, x], and perhaps by channel."""

    values: NDArray[Any]
    voxel_to_world: Affine

    @property
    def spacing_mm(self) -> NDArray[np.float64]:
        return np.linalg.norm(self.voxel_to_world[:3, :3], axis=0)  # type: ignore[no-any-return]

    def halved(self, all_axes: bool = False) -> "Block":
        """Along the axes that are finest, so that thick slices get no thicker than they must."""
        sizes, factors = self.values.shape[2::-1], np.ones(3, int)
        finest = all_axes | (self.spacing_mm < 1.9 * self.spacing_mm.min())
        factors[finest & (np.array(sizes) > 3)] = 2
        values = self.values
        for axis in np.flatnonzero(factors[::-1] == 2).tolist():
            values = np.moveaxis(values, axis, 0)
            # Halved before adding, so that no integer overflows.
            values = (values[:-1:2] >> 1) + values[1::2] - (values[1::2] >> 1)
            values = np.moveaxis(values, 0, axis)
        return Block(values, coarsened(self.voxel_to_world, factors))


def brick_extremes(values: NDArray[Any], pick: np.ufunc) -> NDArray[Any]:
    """The largest or smallest of the voxels that can be interpolated within each brick."""
    for axis in range(3):
        along = np.moveaxis(values, axis, 0)
        extremes = along[::BRICK].copy("K")
        for layer in (along[at::BRICK] for at in range(1, BRICK + 1)):
            pick(extremes[: len(layer)], layer, out=extremes[: len(layer)])
        values = np.moveaxis(extremes, 0, axis)
    return values


def masks_of(labels: LabelMap, nested: bool, resected: LabelMap | None = None) -> Block | None:
    """Soft masks around the labels, whose half level is a smooth surface.

    With `nested`, label 1 is the whole that holds the others, as a liver holds its lesions.
    The part of that whole which is `resected` moves to the last channel.
    """
    if (box := bounding_box(labels.voxels)) is None:
        return None
    labels = labels.cropped(box := grown(box, 4, labels.shape))
    numbers = np.ascontiguousarray(labels.voxels.T)
    block = Block(np.zeros((*numbers.shape, CHANNELS), np.uint8), labels.voxel_to_world)
    for channel in range(min(int(numbers.max()), CHANNELS)):
        open_ended = channel == CHANNELS - 1 or (nested and channel == 0)
        mask = numbers > channel if open_ended else numbers == channel + 1
        block.values[..., channel] = mask * np.uint8(255)
    if resected:
        block.values[..., -1] = block.values[..., 0] * resected.canonical().voxels[box].T
        block.values[..., 0] -= block.values[..., -1]
    while block.spacing_mm.min() < MASK_MM / 1.5 and max(block.values.shape[:3]) > 128:
        block = block.halved()
    smooth = ndimage.gaussian_filter(block.values, 0.7, radius=1, axes=(0, 1, 2))
    return Block(smooth, block.voxel_to_world)
