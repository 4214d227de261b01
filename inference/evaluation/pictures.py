"""Slices with outlines: where a segmentation went most wrong, and what a labelled scan holds."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw
from skimage.segmentation import find_boundaries

from inference.frames.images import Picture
from inference.segmentation.intensity import Window
from inference.volumes.masks import Mask
from inference.volumes.structures import colour_of
from inference.volumes.volume import LabelMap, Volume

TRUTH, FOUND = (60, 220, 120), (255, 80, 80)
WIDTH, SOFT_TISSUE_HU = 640, (-160, 240)


def worst_slice(scan: Volume, window: Window, truth: Mask, found: Mask, title: str) -> Picture:
    """The axial slice with the most errors. All on one canonical grid."""
    index = int((truth != found).sum(axis=(0, 1)).argmax())
    picture = Image.fromarray(outlined(scan, window, index, [(truth, TRUTH), (found, FOUND)]))
    caption = f"{title}. Green: truth. Red: model."
    ImageDraw.Draw(picture).text((8, 8), caption, font_size=15, stroke_width=2, stroke_fill="black")
    return np.array(picture)


def overview(scan: Volume, labels: LabelMap, modality: str) -> Picture:
    """The axial slice with the most labels."""
    index = int(np.count_nonzero(labels.voxels, axis=(0, 1)).argmax())
    scan, own = (
        scan.cropped(box := (slice(0, None), slice(0, None), slice(index, index + 1))),
        labels.voxels[box],
    )
    low, high = SOFT_TISSUE_HU if modality == "CT" else np.percentile(scan.voxels, [0.5, 99.5])
    return outlined(
        scan,
        (low, high),
        0,
        [(own == each, colour_of(int(each))) for each in np.unique(own) if each],
    )


def outlined(
    scan: Volume,
    window: Window,
    index: int,
    masks: Sequence[tuple[Mask, tuple[int, ...]]],
    width: int = WIDTH,
) -> Picture:
    """Seen from the feet."""
    width_mm, height_mm = (scan.shape * scan.spacing_mm)[:2]
    size = width, round(width * height_mm / width_mm)

    def enlarged(values: np.ndarray) -> np.ndarray:
        plane = values[::-1, ::-1, index].T.astype(np.float32)
        return np.asarray(Image.fromarray(plane).resize(size, Image.Resampling.BILINEAR))

    pixels = np.dstack([np.interp(enlarged(scan.voxels), window, (0, 255)).astype(np.uint8)] * 3)
    for mask, colour in masks:
        pixels[find_boundaries(enlarged(mask) > 0.5, mode="inner")] = colour
    return pixels
