"""Where the scan itself is, among the text, scales and banners of a scanner's screen."""

import cv2
import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]

GRID = 160
"""Cells along the longer side, once the fine print has been taken out."""

ABOVE_BACKGROUND, INK_CONTRAST = 2, 70
SMALLEST_SHARE = 0.04
"""Of the largest piece. Shadows cut a fan into pieces; a grey bar or a body mark is smaller."""


def find_fan(grey: Grey) -> NDArray[np.int32] | None:
    """The corners of the convex outline around all echoes, as x and y. None if there are none."""
    height, width = grey.shape
    cell = max(round(max(height, width) / GRID), 1)
    if min(height, width) < 8 * cell:
        return None
    cells = width // cell, height // cell

    def mostly(mask: NDArray[np.bool_]) -> Grey:
        whole = mask[: cells[1] * cell, : cells[0] * cell].view(np.uint8) * np.uint8(255)
        return np.asarray(cv2.resize(whole, cells, interpolation=cv2.INTER_AREA) > 160, np.uint8)

    background = background_of(grey)
    low, high = cv2.erode(grey, _square(cell | 1)), cv2.dilate(grey, _square(cell | 1))
    span = cv2.subtract(high, low)
    lit = grey > background + ABOVE_BACKGROUND
    ink = (low <= background + 4 * ABOVE_BACKGROUND) & (span > INK_CONTRAST)
    echoes = mostly(lit & ~ink) & ~_banners(mostly(lit & (span == 0)))
    solid = cv2.morphologyEx(echoes, cv2.MORPH_OPEN, _square(3))
    _, pieces, boxes, _ = cv2.connectedComponentsWithStats(solid, connectivity=4)
    areas = boxes[1:, cv2.CC_STAT_AREA]
    if not areas.size:
        return None
    slender = boxes[1:, 2:4].min(axis=1) < GRID / 16
    wanted = (areas == areas.max()) | ((areas >= SMALLEST_SHARE * areas.max()) & ~slender)
    # A bright rim passes for ink, so the outline is drawn a cell further out.
    fan = cv2.dilate(
        np.append(0, wanted).astype(np.uint8)[np.asarray(pieces, np.int32)], _square(3)
    )
    outlines, _ = cv2.findContours(fan, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    corners = np.concatenate(outlines).reshape(-1, 2)
    # The last cell also stands for the pixels that were too few to fill another.
    far = np.where(corners + 1 == cells, (width, height), (corners + 1) * cell) - 1
    return around(corners * cell, far)


def around(*corners: NDArray[np.int32]) -> NDArray[np.int32]:
    hull = cv2.convexHull(np.concatenate(corners).astype(np.int32))
    return np.asarray(hull, np.int32).reshape(-1, 2)


def filled(corners: NDArray[np.int32], shape: tuple[int, ...]) -> Grey:
    """1 inside the outline."""
    return np.asarray(cv2.fillConvexPoly(np.zeros(shape[:2], np.uint8), corners, 1), np.uint8)


def background_of(grey: Grey) -> int:
    """Black, or the dark grey that a video's range or a capture card makes of it."""
    counts = np.bincount(grey[::4, ::4].ravel(), minlength=256)
    level = int(counts[:40].argmax())
    return level if counts[level] > 0.08 * counts.sum() else 0


def _banners(flat: Grey) -> Grey:
    """Bars of one colour that reach the frame's edge, with whatever is written on them."""
    _, _, boxes, _ = cv2.connectedComponentsWithStats(
        cv2.morphologyEx(flat, cv2.MORPH_CLOSE, _square(3))
    )
    banners = np.zeros_like(flat)
    rows, columns = flat.shape
    for x, y, width, height, _ in boxes[1:].tolist():
        across = width > columns / 2 and height < rows / 5 and min(y, rows - y - height) < 3
        down = height > rows / 2 and width < columns / 4 and min(x, columns - x - width) < 3
        if across or down:
            banners[max(y - 1, 0) : y + height + 1, max(x - 1, 0) : x + width + 1] = 1
    return banners


def _square(side: int) -> Grey:
    return np.ones((side, side), np.uint8)
