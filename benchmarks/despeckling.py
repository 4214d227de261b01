"""Ultrasound clean-up on real liver frames, beside a Gaussian blur and total variation."""

import cv2
import numpy as np
from skimage.restoration import denoise_tv_chambolle

from benchmarks.figures import Figure, Figures, against
from benchmarks.measuring import seconds
from benchmarks.training_data import DATA
from inference.frames.images import resized
from inference.frames.measures import grey
from inference.ultrasound.despeckling import Despeckler
from inference.ultrasound.fan import filled, find_fan
from tests.support.speckle import blurred_as_much, brightness, clean_up_scores, real_frames, speckle

CYST_RADIUS, CYST_SHARE = 5, 0.4


def run() -> Figures:
    """Every third frame served to tune the filter, and is left out."""
    frames = [each[1:] for at, each in enumerate(real_frames(DATA)) if at % 3]
    yield from quality(frames)
    for size in (640, 480), (1280, 960):
        yield speed([picture for picture, _, _ in frames[::5]], size)


def quality(frames):
    left, kept, by_blur = np.array(
        [clean_up_scores(each[0], Despeckler().still(each[0]), *each[1:]) for each in frames]
    ).T
    beside = f"median {np.median(left):.0%} left, most {left.max():.0%}"
    yield Figure("Speckle halved", (left <= 0.5).sum(), "frames", beside, at_least=len(frames))
    beside = (
        f"a blur that smooths as much {np.median(by_blur):.0%}; beaten in {sum(kept > by_blur)}"
    )
    yield Figure("Edges' steepness kept", 100 * np.median(kept), "%", beside)
    ours, blur = np.median([_cyst_contrast(picture, tissue) for picture, _, tissue in frames], 0)
    name = f"Contrast kept of a dark disc {2 * CYST_RADIUS} pixels wide"
    yield Figure(name, 100 * ours, "%", f"the blur {blur:.0%}")
    dice, lost = [], []
    for picture, fan, _ in frames:
        found, lit = filled(find_fan(grey(picture)), fan.shape) > 0, fan & (grey(picture) > 20)
        dice.append(2 * (found & fan).sum() / (found.sum() + fan.sum()))
        lost.append((lit & ~found).sum() / lit.sum())
    yield Figure(
        "Fan", np.median(dice), "median Dice", f"at most {max(lost):.1%} of echoes blanked"
    )


def _cyst_contrast(picture, tissue):
    """A known answer: what is left of the difference that a disc in the liver's middle makes."""
    depth = cv2.distanceTransform(tissue.astype(np.uint8), cv2.DIST_L2, 3)
    row, column = np.unravel_index(depth.argmax(), depth.shape)
    rows, columns = np.indices(depth.shape)
    disc = np.hypot(rows - row, columns - column) <= CYST_RADIUS
    both = picture, np.where(disc[..., None], picture * CYST_SHARE, picture).astype(np.uint8)
    before, after = (
        [brightness(each) for each in both],
        [brightness(Despeckler().still(each)) for each in both],
    )
    blurred = [blurred_as_much(each, tissue, speckle(after[0], tissue)) for each in before]
    return [
        np.subtract(*each)[disc].sum() / np.subtract(*before)[disc].sum()
        for each in (after, blurred)
    ]


def speed(pictures, size):
    """Total variation gets a grey frame and its default settings, and need not find the fan."""
    sized, despeckler = [resized(each, *size) for each in pictures], Despeckler()
    levels = [brightness(each) / 255 for each in sized]
    ours = seconds(lambda: list(map(despeckler.following, sized))) / len(sized)
    theirs = seconds(lambda: list(map(denoise_tv_chambolle, levels)), 1) / len(sized)
    return against(
        f"A frame of {size[0]}×{size[1]}", ours, "scikit-image's total variation", theirs
    )
