"""The vessels and lesions that a frame itself shows, sought where the CT says that liver is."""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from inference.volumes.masks import Mask, largest_piece, pieces_of

Levels = NDArray[np.float32]

CELL_MM = 0.75
"""The side of the pixels that this works on."""

BLOOD_SHARE, SHADOW_SHARE = 0.76, 0.45
"""Of the brightness of the liver around it."""

NEAR_MM, LEVEL_MM, SMALLEST_MM2 = 4, 9, 5
FAINTEST_LESION = 0.08
"""A lesion that differs from its surroundings by a smaller share gets no outline."""


def without_shadows(echoes: Levels, liver: Mask) -> Levels:
    """With 0 where too little sound arrives. A shadow runs on to the fan's far edge."""
    seen = echoes > 0
    if not (seen & liver).any():
        return echoes
    shadow = echoes < SHADOW_SHARE * np.percentile(echoes[seen & liver], 70)
    for row in reversed(range(len(shadow) - 1)):
        shadow[row] &= ~seen[row] | (np.convolve(shadow[row + 1], [1, 1, 1])[1:-1] > 0)
    return np.asarray(echoes * ~_grown(shadow, 3), np.float32)


def lesions_shown(echoes: Levels, liver: Mask, lesions: Mask) -> Mask:
    """Near each of the CT's lesions: what is more like its middle than like the liver around."""
    shown, seen = np.zeros_like(liver), echoes > 0
    pieces, sizes = pieces_of(lesions)
    for number in range(1, len(sizes)):
        core = (pieces == number) & seen
        near = _grown(core, NEAR_MM) & seen
        ring = _grown(near, NEAR_MM) & ~near & liver & ~lesions & seen
        if min(core.sum(), ring.sum(), (near & ~core).sum()) * CELL_MM**2 < 4 * SMALLEST_MM2:
            continue
        if core.sum() < 0.8 * sizes[number]:
            continue  # Half an outline would pass for a whole one.
        # A large mass is often mottled, so its edge is judged more broadly.
        smooth = _mean_nearby(echoes, seen, max(1.2, core.sum() ** 0.5 * CELL_MM / 16))
        inside, outside = np.median(smooth[core]), np.median(smooth[ring])
        if abs(inside - outside) > FAINTEST_LESION * outside:
            alike = near & liver & (np.abs(smooth - inside) < np.abs(smooth - outside))
            alike |= ~_grown(~core, 1.5 * NEAR_MM)
            found = ndimage.binary_fill_holes(largest_piece(ndimage.binary_opening(alike)))
            # What fills most of the margin too is a change of gain or depth, and has no outline.
            if found[core].mean() > 0.5 > (found & ~core).sum() / (near & ~core).sum():
                shown |= found
    return shown


def vessels_shown(echoes: Levels, liver: Mask, lesions: Mask, vessels: Mask) -> Mask:
    """What is as dark as blood, and is either enclosed by liver or near one of the CT's vessels."""
    seen = echoes > 0
    tissue = liver & seen & ~lesions & ~vessels
    if not tissue.any():
        return tissue
    tissue &= echoes > BLOOD_SHARE * _mean_nearby(echoes, tissue, LEVEL_MM)
    dark = seen & ~lesions & (echoes < BLOOD_SHARE * _mean_nearby(echoes, tissue, LEVEL_MM))
    pieces, sizes = pieces_of(dark)
    enclosed = (_shares(pieces, sizes, _grown(~seen, 2)) == 0) & (
        _shares(pieces, sizes, liver) > 0.9
    )
    expected = _shares(pieces, sizes, _grown(vessels, NEAR_MM)) > 0.5
    kept = (enclosed | expected) & (sizes * CELL_MM**2 >= SMALLEST_MM2)
    return np.asarray(kept[pieces] & dark & liver)


def _shares(pieces: NDArray[np.int32], sizes: NDArray[np.intp], mask: Mask) -> NDArray[np.float64]:
    """How much of each piece lies in `mask`."""
    return np.asarray(np.bincount(pieces[mask], minlength=len(sizes)) / np.maximum(sizes, 1))


def _mean_nearby(levels: Levels, counted: Mask, sigma_mm: float) -> Levels:
    """Far from anything that counts, it is their overall mean."""
    weight = counted + np.float32(1e-3)
    values = np.where(counted, levels, levels[counted].sum() / max(counted.sum(), 1))
    total, weights = (
        cv2.GaussianBlur(each.astype(np.float32), (0, 0), sigma_mm / CELL_MM)
        for each in (values * weight, weight)
    )
    return np.asarray(total / weights, np.float32)


def _grown(mask: Mask, mm: float) -> Mask:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(mm / CELL_MM) + 1,) * 2)
    return np.asarray(cv2.dilate(mask.view(np.uint8), disc) > 0)
