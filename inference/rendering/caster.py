"""The ray caster: owns a scan's textures, and runs the shader over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from inference.rendering.camera import View
from inference.rendering.device import graphics_device
from inference.rendering.levels import BRICK, CHANNELS, Block, brick_extremes, masks_of, texture_of
from inference.rendering.look import MAX_PLANES, Look, Quality
from inference.rendering.presets import Preset
from inference.rendering.skipping import brick_codes, label_surfaces
from inference.volumes.geometry import Vector, bounding_box, transform
from inference.volumes.hounsfield import in_hounsfield_units
from inference.volumes.structures import colour_of
from inference.volumes.volume import LabelMap, Volume

MEMORY_BYTES = 2 << 30
SHORTEST_STEP_MM = 0.1
"""Mesa ends a loop silently after 65,535 rounds."""

WHOLE_OPACITY, PART_OPACITY = 0.45, 5.0
"""The optical depth of a structure's surface: a whole that holds parts must let them show."""

PICKING = Quality(step_voxels=0.3, shade_every=0)
REDUCED = "This scan is too large for the graphics card, so it is shown at {:.1f} mm."


@dataclass(frozen=True, eq=False)
class Level:
    block: Block
    texture: wgpu.GPUTexture
    brick_maxima: NDArray[np.int16]
    label_surfaces: NDArray[np.bool_] | None


@dataclass(frozen=True, eq=False)
class Occupancy:
    texture: wgpu.GPUTexture
    low: Vector
    high: Vector


class RayCaster:
    """For one thread at a time. With `nested`, label 1 holds the others, as the liver does."""

    def __init__(
        self,
        scan: Volume,
        labels: LabelMap | None = None,
        nested: bool = True,
        memory_bytes: int = MEMORY_BYTES,
        known_hounsfield: bool = False,
        resected: LabelMap | None = None,
    ) -> None:
        self.device, self.nested = graphics_device(), nested
        self.wholes = (0, CHANNELS - 1) if resected else (0,)
        self.hounsfield = known_hounsfield or in_hounsfield_units(scan)
        scan = scan.canonical()
        self.centre = transform(scan.voxel_to_world, (np.array(scan.shape) - 1) / 2)
        self.size_mm = scan.shape * scan.spacing_mm
        self.masks = masks_of(labels.canonical(), nested, resected) if labels else None
        self.mask_texture = texture_of(
            self.masks.values if self.masks else np.zeros((1, 1, 1, CHANNELS)), "uint8"
        )
        self.notes: list[str] = []
        self.levels = [
            self._finest(
                Block(_preset_scale(scan, self.hounsfield), scan.voxel_to_world), memory_bytes
            )
        ]
        self.sampler = self.device.create_sampler(mag_filter="linear", min_filter="linear")
        self.uniforms = self.device.create_buffer(size=1024, usage="UNIFORM|COPY_DST")
        self.pixels = self.device.create_buffer(size=4, usage="STORAGE|COPY_SRC")
        # Not a method, as a cache that held `self` would keep its textures until a collection.
        self._occupancy = lru_cache(maxsize=8)(_find_occupancy)

    def render(
        self, look: Look, views: Sequence[View], size: tuple[int, int], quality: Quality
    ) -> NDArray[np.uint8]:
        """RGBA rows. `size` is one view's width and height; the views stand side by side."""
        return (
            self._cast(look, views, size, quality, picking=False)
            .view(np.uint8)
            .reshape(size[1], -1, 4)
        )

    def pick(self, look: Look, ray: View) -> Vector | None:
        """The first point along the ray at which something is clearly visible."""
        depth = self.depths(look, ray, (1, 1), PICKING)[0, 0]
        return ray.eye + depth * ray.corner / np.linalg.norm(ray.corner) if depth >= 0 else None

    def depths(
        self, look: Look, view: View, size: tuple[int, int], quality: Quality
    ) -> NDArray[np.float32]:
        """Millimetres along each ray to where it is first clearly stopped, or -1."""
        return (
            self._cast(look, [view], size, quality, picking=True)
            .view(np.float32)
            .reshape(size[::-1])
        )

    @property
    def finest_mm(self) -> float:
        return float(self.levels[0].block.spacing_mm.min())

    def prepare(self, coarsest_level: int) -> None:
        """Make the levels now, which would otherwise be made in the middle of a movement."""
        self._level(coarsest_level)

    def _finest(self, block: Block, memory_bytes: int) -> Level:
        longest = self.device.limits["max-texture-dimension-3d"]
        while True:
            if 2 * block.values.size <= memory_bytes and max(block.values.shape) <= longest:
                try:
                    return self._upload(block)
                except wgpu.GPUOutOfMemoryError:
                    memory_bytes = block.values.size
            block = block.halved(all_axes=max(block.values.shape) > longest)
            self.notes = [REDUCED.format(block.spacing_mm.max())]

    def _upload(self, block: Block) -> Level:
        maxima = brick_extremes(block.values, np.maximum)
        surfaces = label_surfaces(self.masks, block, maxima.shape) if self.masks else None
        return Level(block, texture_of(block.values[..., None], "float16"), maxima, surfaces)

    def _level(self, number: int) -> Level:
        while len(self.levels) <= number:
            self.levels.append(self._upload(self.levels[-1].block.halved()))
        return self.levels[number]

    def _cast(
        self,
        look: Look,
        views: Sequence[View],
        size: tuple[int, int],
        quality: Quality,
        picking: bool,
    ) -> NDArray[np.uint32]:
        level, preset = self._level(quality.level), look.preset
        channels = tuple(
            c for c in range(CHANNELS) if self.masks and c + 1 not in look.hidden_labels
        )
        occupancy = self._occupancy(level, preset if look.show_scan else None, channels)
        spacing_mm = level.block.spacing_mm
        voxel_mm = float(spacing_mm.prod() ** (1 / 3))
        has_parts = self.nested and len(channels) > 1
        opacities = [
            (WHOLE_OPACITY if c in self.wholes and has_parts else PART_OPACITY) * (c in channels)
            for c in range(CHANNELS)
        ]
        padded = [*views, *views][:2]
        # In the order of the shader's `Frame`.
        values: list[Any] = [
            np.linalg.inv(level.block.voxel_to_world).T,
            _world_to_texture(self.masks or level.block).T,
            [[(*v.eye, 1), (*v.corner, 0), (*v.across, 0), (*v.down, 0)] for v in padded],
            [*look.planes, *[(0, 0, 0, 1)] * MAX_PLANES][:MAX_PLANES],
            [(*np.divide(colour_of(channel + 1), 255), 1) for channel in range(CHANNELS)],
            opacities,
            (*occupancy.low, (preset.high - preset.low) / 100),
            (*occupancy.high, preset.at(np.array(preset.high))[3]),
            (*size, min(len(look.planes), MAX_PLANES), picking),
            (preset.low, preset.high, look.show_scan, look.brightness),
            (max(quality.step_voxels * voxel_mm, SHORTEST_STEP_MM), quality.shade_every),
            (0.8 * (self.masks or level.block).spacing_mm.max(), 0.8 * voxel_mm),
        ]
        uniforms = np.concatenate([np.ravel(value) for value in values]).astype(np.float32)
        self.device.queue.write_buffer(self.uniforms, 0, uniforms)
        byte_count = 4 * size[0] * size[1] * len(views)
        if self.pixels.size < byte_count:
            self.pixels = self.device.create_buffer(size=byte_count, usage="STORAGE|COPY_SRC")

        pipeline = _pipeline(preset.maximum, preset.wall, bool(channels))
        textures = level.texture, occupancy.texture, _segments(preset), self.mask_texture
        resources = [{"buffer": self.uniforms}, {"buffer": self.pixels}, self.sampler]
        resources += [texture.create_view() for texture in textures]
        entries = [{"binding": at, "resource": resource} for at, resource in enumerate(resources)]
        encoder = self.device.create_command_encoder()
        casting = encoder.begin_compute_pass()
        casting.set_pipeline(pipeline)
        casting.set_bind_group(
            0,
            self.device.create_bind_group(
                layout=pipeline.get_bind_group_layout(0), entries=entries
            ),
        )
        casting.dispatch_workgroups(-(-size[0] // 4), -(-size[1] // 16), len(views))
        casting.end()
        self.device.queue.submit([encoder.finish()])
        return np.frombuffer(self.device.queue.read_buffer(self.pixels, 0, byte_count), np.uint32)


def _find_occupancy(level: Level, preset: Preset | None, channels: tuple[int, ...]) -> Occupancy:
    """Without a preset, only labels are drawn."""
    shares = np.zeros(level.brick_maxima.shape, np.float32)
    if preset:
        shares = (level.brick_maxima - np.float32(preset.low)) / (preset.high - preset.low)
    occupied = shares > 0
    if level.label_surfaces is not None:
        occupied |= level.label_surfaces[list(channels)].any(axis=0)
    box = (bounding_box(occupied) or (slice(0, 0),) * 3)[::-1]
    last = np.array(level.block.values.shape[::-1]) - 1
    return Occupancy(
        texture_of(brick_codes(occupied, shares)[..., None], "int8"),
        np.array([side.start for side in box]) * float(BRICK),
        np.minimum(np.array([side.stop for side in box]) * BRICK, last - 1e-3),
    )


def _preset_scale(scan: Volume, hounsfield: bool) -> NDArray[np.int16]:
    values = scan.voxels.T
    if hounsfield and values.dtype == np.int16:
        return values
    low, high = (0, 1000) if hounsfield else np.percentile(values[::2, ::2, ::2], [0.5, 99.5])
    scale = np.float32(1000 / max(high - low, 1e-9))
    return np.stack(
        [np.rint((plane - low) * scale).clip(-30000, 30000).astype(np.int16) for plane in values]
    )


def _world_to_texture(block: Block) -> NDArray[np.float64]:
    sizes = np.array(block.values.shape[2::-1])
    voxel_to_texture = np.diag([*1 / sizes, 1])
    voxel_to_texture[:3, 3] = 0.5 / sizes
    return np.asarray(voxel_to_texture @ np.linalg.inv(block.voxel_to_world))


@cache
def _segments(preset: Preset) -> wgpu.GPUTexture:
    return texture_of(preset.segments()[None], "float16", "2d")


@cache
def _pipeline(maximum: bool, wall: bool, labels: bool) -> wgpu.GPUComputePipeline:
    device = graphics_device()
    module = device.create_shader_module(
        code=Path(__file__).with_suffix(".wgsl").read_text("utf-8")
    )
    stage = {
        "module": module,
        "entry_point": "main",
        "constants": {"MAXIMUM": maximum, "WALL": wall, "LABELS": labels},
    }
    return device.create_compute_pipeline(layout="auto", compute=stage)
