"""Where the endoscope's own picture is, among black borders and burnt-in text."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.frames.filtering import Filter
from inference.frames.images import Picture, resized

Crop = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the frame."""

WHOLE: Crop = (0, 0, 1, 1)
GRID, LIT = 192, 22


def field_of_view(pictures: Sequence[Picture]) -> NDArray[np.bool_]:
    """On a square grid: the hull of the largest lit area. Text and insets lie apart from it."""
    brightness = np.mean([resized(each, GRID, GRID).max(axis=2) for each in pictures], axis=0)
    lit = cv2.morphologyEx((brightness > LIT).astype(np.uint8), cv2.MORPH_OPEN, np.ones((9, 9)))
    outlines, _ = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return np.ones((GRID, GRID), bool)
    hull = cv2.convexHull(max(outlines, key=cv2.contourArea))
    return np.asarray(cv2.fillConvexPoly(np.zeros_like(lit), hull, 1) > 0)


def suggested_crop(pictures: Sequence[Picture]) -> Crop:
    """A box inside the field of view. Text sits in its corners as often as beside it."""
    field = field_of_view(pictures)
    left, top, right, bottom = 0, 0, GRID, GRID
    while not (box := field[top:bottom, left:right]).all():
        darkest = np.argmin([side.mean() for side in (box[:, 0], box[0], box[:, -1], box[-1])])
        left, top, right, bottom = np.add(
            (left, top, right, bottom), np.diag([1, 1, -1, -1])[darkest]
        )
    # A cell more, since a cell that is lit may be partly border.
    low = [float(side + 1) / GRID if side else 0 for side in (left, top)]
    high = [float(side - 1) / GRID if side < GRID else 1 for side in (right, bottom)]
    return low[0], low[1], high[0], high[1]


def cropped(picture: Picture, crop: Crop) -> Picture:
    left, top, right, bottom = (
        round(at * size) for at, size in zip(crop, picture.shape[1::-1] * 2, strict=True)
    )
    return np.ascontiguousarray(picture[top : max(bottom, top + 1), left : max(right, left + 1)])


class Cropping(Filter):
    def __init__(self, crop: Crop, synthetic: bool = False) -> None:
        self.crop, self.synthetic = crop, synthetic

    def following(self, picture: Picture) -> Picture:
        """With even sides, which every browser plays."""
        picture = cropped(picture, self.crop)
        height, width = (max(side // 2 * 2, 1) for side in picture.shape[:2])
        return picture[:height, :width]
