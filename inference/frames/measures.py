"""What can be said of a frame without a model."""

from collections import defaultdict
from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.frames.images import Picture, resized

ALIKE_BITS = 4
CUT_CHANGE = 28
"""Grey levels between the thumbnails of two frames. A quick pan stays below it."""


def grey(picture: Picture) -> NDArray[np.uint8]:
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)


def sharpness(picture: Picture) -> float:
    """The variance of the Laplacian, by which LSD3K chose its frames (section 3.2)."""
    _, spread = cv2.meanStdDev(cv2.Laplacian(grey(picture), cv2.CV_16S))
    return float(spread[0, 0]) ** 2


def likeness_code(picture: Picture) -> int:
    """A perceptual hash of 63 bits: which coarse cosines are above their median."""
    cosines = cv2.dct(resized(grey(picture), 32, 32).astype(np.float32))[:8, :8].ravel()[1:]
    return sum(1 << int(bit) for bit in np.flatnonzero(cosines > np.median(cosines)))


def first_alike(codes: Iterable[int]) -> list[int]:
    """For each code, the index of the first that it nearly duplicates, or else its own."""
    # Codes within four bits agree in at least one of five parts, so only those are compared.
    seen: dict[tuple[int, int], list[tuple[int, int]]] = defaultdict(list)
    firsts = []
    for index, code in enumerate(codes):
        parts = [seen[part, code >> 13 * part & 0x1FFF] for part in range(ALIKE_BITS + 1)]
        near = (
            at for part in parts for at, each in part if (each ^ code).bit_count() <= ALIKE_BITS
        )
        firsts.append(min(near, default=index))
        if firsts[-1] == index:
            for part in parts:
                part.append((index, code))
    return firsts


def is_cut(before: Picture, after: Picture) -> bool:
    if before.shape != after.shape:
        return True
    stride = max(min(before.shape[:2]) // 64, 1)
    first, second = (resized(each[::stride, ::stride], 16, 16) for each in (before, after))
    return float(cv2.absdiff(first, second).mean()) > CUT_CHANGE
