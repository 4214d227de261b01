"""What is drawn on a placed frame: the CT's structures, the frame's own, and the CT's slice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from skimage.measure import find_contours

from inference.frames.images import Picture, resized
from inference.progress import Progress
from inference.ultrasound.clip import Clip
from inference.ultrasound.despeckling import echoes_of
from inference.ultrasound.drawing import Origin, Outline, PlacedFrame
from inference.ultrasound.features import CELL_MM, lesions_shown, vessels_shown, without_shadows
from inference.ultrasound.formats.screens import as_rgb
from inference.volumes.geometry import Affine, bounding_box, coarsened, grown
from inference.volumes.structures import (
    LESION,
    LIVER,
    LIVER_STRUCTURES,
    VESSEL,
    colour_of,
    structure_mask,
)
from inference.volumes.volume import Grid, LabelMap, Volume

SHOWN_HU = -125, 275
SHOWN_COLOURS = {LESION: colour_of(5), VESSEL: colour_of(4)}
"""Of what the ultrasound shows, so that it is never taken for the CT's."""


@dataclass(frozen=True, eq=False)
class Overlay:
    number: int
    pose: Affine
    picture: Picture
    slice: NDArray[np.uint8]
    """The CT where the frame is. It has the frame's outline, but fewer pixels."""

    masks: dict[tuple[Origin, int], NDArray[np.float32]]
    """On the slice's pixels, with their edges at a half."""

    @cached_property
    def outlines(self) -> list[Outline]:
        scale = np.divide(self.picture.shape[1::-1], self.slice.shape[::-1])
        return [
            Outline(
                label=label,
                origin=origin,
                colour=colour_of(label) if origin == "ct" else SHOWN_COLOURS[label],
                points=((line + 0.5) * scale - 0.5).round(1).tolist(),
            )
            for (origin, label), mask in self.masks.items()
            for line in _lines(mask)
        ]

    def described(self) -> PlacedFrame:
        pose = self.pose.round(6).tolist()
        return PlacedFrame(number=self.number, pixel_to_ras_mm=pose, outlines=self.outlines)

    def side_by_side(self) -> Picture:
        height, width, _ = self.picture.shape
        both = self.picture.copy(), as_rgb(resized(self.slice, width, height))
        for outline in self.outlines:
            line = np.rint(np.array(outline.points) * 16).astype(np.int32)
            for picture in both[: 2 if outline.origin == "ct" else 1]:
                cv2.polylines(picture, [line], False, outline.colour, 1, cv2.LINE_AA, shift=4)
        return np.hstack(both)


def overlays(
    cleaned: Clip, poses: dict[int, Affine], scan: Volume, labels: LabelMap, progress: Progress
) -> Iterator[Overlay]:
    if not poses:
        return
    structures = {label: _soft_mask(labels, label) for label in (LIVER, LESION, VESSEL)}
    pictures = zip(poses.items(), cleaned.pictures(list(poses)), strict=True)
    for done, ((number, pose), picture) in enumerate(pictures):
        progress(done / len(poses), "Drawing the CT on the frames")
        extent_mm = np.linalg.norm(pose[:3, :2], axis=0) * cleaned.size
        size = np.ceil(extent_mm / CELL_MM).astype(int).tolist()
        plane = coarsened(pose, [*np.divide(cleaned.size, size), 1])
        masks: dict[tuple[Origin, int], NDArray[np.float32]] = {
            ("ct", label): _sliced(mask, plane, size, 0) for label, mask in structures.items()
        }
        liver, lesions, vessels = (mask > 0.5 for mask in masks.values())
        echoes = resized(echoes_of(picture), *size).astype(np.float32)
        echoes = without_shadows(echoes, liver)
        shown = lesions_shown(echoes, liver, lesions)
        for label, mask in (
            (LESION, shown),
            (VESSEL, vessels_shown(echoes, liver, lesions | shown, vessels)),
        ):
            masks["ultrasound", label] = ndimage.gaussian_filter(mask.astype(np.float32), 0.7)
        grey = np.interp(_sliced(scan, plane, size, SHOWN_HU[0]), SHOWN_HU, (0, 255))
        yield Overlay(number, pose, picture, grey.astype(np.uint8), masks)


def _soft_mask(labels: LabelMap, label: int) -> Grid:
    mask = structure_mask(labels.voxels, label, LIVER_STRUCTURES)
    box = grown(bounding_box(mask) or (slice(0, 1),) * 3, 3, mask.shape)
    soft = ndimage.gaussian_filter(mask[box].astype(np.float32), 0.7 / labels.spacing_mm)
    return Grid(soft, labels.cropped(box).voxel_to_world)


def _sliced(grid: Grid, plane: Affine, size: Sequence[int], outside: float) -> NDArray[np.float32]:
    to_voxel = np.linalg.inv(grid.voxel_to_world) @ plane[:, [2, 1, 0, 3]]
    shape = 1, size[1], size[0]
    return np.asarray(
        ndimage.affine_transform(grid.voxels, to_voxel, 0, shape, np.float32, 1, cval=outside)[0]
    )


def _lines(mask: NDArray[np.float32]) -> Iterator[NDArray[Any]]:
    for line in find_contours(mask, 0.5):
        if len(line) > 6:
            kept = cv2.approxPolyDP(line[:, ::-1].astype(np.float32), 0.15, closed=False)[:, 0]
            yield np.vstack([kept, line[-1, ::-1]])
