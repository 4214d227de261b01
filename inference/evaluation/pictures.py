"""A picture of where a segmentation went most wrong."""

import numpy as np
from PIL import Image, ImageDraw
from skimage.segmentation import find_boundaries

from inference.segmentation.intensity import Window
from inference.volumes.masks import Mask
from inference.volumes.volume import Volume

TRUTH, FOUND = (60, 220, 120), (255, 80, 80)
WIDTH = 640


def worst_slice(scan: Volume, window: Window, truth: Mask, found: Mask, title: str) -> Image.Image:
    """The axial slice with the most errors, seen from the feet. All on one canonical grid."""
    index = int((truth != found).sum(axis=(0, 1)).argmax())
    width_mm, height_mm = (scan.shape * scan.spacing_mm)[:2]
    size = WIDTH, round(WIDTH * height_mm / width_mm)

    def enlarged(values: np.ndarray) -> np.ndarray:
        plane = values[::-1, ::-1, index].T.astype(np.float32)
        return np.asarray(Image.fromarray(plane).resize(size, Image.Resampling.BILINEAR))

    grey = np.interp(enlarged(scan.voxels), window, (0, 255)).astype(np.uint8)
    pixels = np.dstack([grey] * 3)
    for mask, colour in (truth, TRUTH), (found, FOUND):
        pixels[find_boundaries(enlarged(mask) > 0.5, mode="inner")] = colour
    picture = Image.fromarray(pixels)
    caption = f"{title}. Green: truth. Red: model."
    ImageDraw.Draw(picture).text((8, 8), caption, font_size=15, stroke_width=2, stroke_fill="black")
    return picture
