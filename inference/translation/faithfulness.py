"""How much of the source a translated frame keeps, and how steady a translated video is."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.stats import spearmanr

from inference.frames.images import Picture, resized
from inference.frames.measures import grey
from inference.frames.motion import carried, flow_back, matched

THIN_CONTRAST = 25


def edges_kept(source: Picture, result: Picture) -> float | None:
    """Of the source's Canny edges, the share where the result slopes the same way, within a
    pixel and at least half as steeply."""
    wanted, found = (cv2.GaussianBlur(grey(each), (0, 0), 0.8) for each in (source, result))
    if not (edges := cv2.Canny(wanted, 40, 80, L2gradient=True) > 0).any():
        return None
    slopes = _slopes(wanted)[edges]
    around = np.pad(_slopes(found), ((1, 1), (1, 1), (0, 0)), "edge")
    y, x = np.nonzero(edges)
    along = [
        (around[y + down, x + right] * slopes).sum(1) for down in range(3) for right in range(3)
    ]
    return float(np.mean(np.max(along, axis=0) >= 0.5 * (slopes**2).sum(1)))


def thin_kept(source: Picture, result: Picture) -> float | None:
    """Of the source's light or dark lines under five pixels wide, such as sutures, needles and
    wires, the share that keep half their contrast."""
    disc, kept = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5)), []
    for hat in cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT:
        wanted, found = (cv2.morphologyEx(grey(each), hat, disc) for each in (source, result))
        kept += list((cv2.dilate(found, np.ones((3, 3))) >= wanted / 2)[wanted > THIN_CONTRAST])
    return float(np.mean(kept)) if kept else None


def depth_kept(source: Picture, result: Picture) -> float | None:
    """With the light at the lens, brightness says how near a wall is. This is the rank
    correlation of the two frames' brightness over a grid of 16 by 16."""
    first, second = (resized(grey(each), 16, 16).ravel() for each in (source, result))
    return float(spearmanr(first, second).statistic) if np.ptp(first) and np.ptp(second) else None


def flicker(sources: tuple[Picture, Picture], results: tuple[Picture, Picture]) -> float:
    """The warping error (Lai et al., 2018) in grey levels: how far a result differs from the one
    before it, moved along the source's flow, where that flow holds."""
    flow = flow_back(sources[1], sources[0])
    error = cv2.absdiff(results[1], carried(results[0], flow)).mean(axis=2)
    holds = matched(sources[1], sources[0], flow)
    return float(error[holds].mean()) if holds.any() else 0.0


def _slopes(picture: NDArray[Any]) -> NDArray[Any]:
    return np.dstack([cv2.Sobel(picture, cv2.CV_32F, *order) for order in ((1, 0), (0, 1))])
