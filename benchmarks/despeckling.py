"""Ultrasound clean-up on real liver frames, beside a Gaussian blur and total variation."""

import cv2
import numpy as np
from skimage.restoration import denoise_tv_chambolle

from benchmarks.measuring import seconds
from benchmarks.training_data import DATA
from inference.frames.images import resized
from inference.frames.measures import grey
from inference.ultrasound.despeckling import Despeckler
from inference.ultrasound.fan import filled, find_fan
from tests.support.speckle import blurred_as_much, brightness, clean_up_scores, real_frames, speckle

CYST_RADIUS, CYST_SHARE = 5, 0.4


def run() -> None:
    """Every third frame served to tune the filter, and is left out."""
    frames = [each[1:] for at, each in enumerate(real_frames(DATA)) if at % 3]
    quality(frames)
    for size in (640, 480), (1280, 960):
        speed([picture for picture, _, _ in frames[::5]], size)


def quality(frames):
    left, kept, by_blur = np.array(
        [clean_up_scores(each[0], Despeckler().still(each[0]), *each[1:]) for each in frames]
    ).T
    print(
        f"{len(frames)} frames. Speckle left: median {np.median(left):.0%}, most {left.max():.0%}, "
        f"at most half in {(left <= 0.5).sum()}. Edges' steepness kept: {np.median(kept):.0%}; by "
        f"a blur that smooths as much, {np.median(by_blur):.0%}; better in {(kept > by_blur).sum()}"
    )
    ours, blur = np.median([_cyst_contrast(picture, tissue) for picture, _, tissue in frames], 0)
    print(
        f"Contrast kept of a dark disc {2 * CYST_RADIUS} pixels wide: {ours:.0%}; blur {blur:.0%}"
    )
    dice, lost = [], []
    for picture, fan, _ in frames:
        found, lit = filled(find_fan(grey(picture)), fan.shape) > 0, fan & (grey(picture) > 20)
        dice.append(2 * (found & fan).sum() / (found.sum() + fan.sum()))
        lost.append((lit & ~found).sum() / lit.sum())
    print(f"Fan: median Dice {np.median(dice):.2f}; at most {max(lost):.1%} of its echoes blanked")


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
    print(
        f"{size[0]}×{size[1]}: {1 / ours:.0f} frames a second; scikit-image's total variation "
        f"{1 / theirs:.1f}; {theirs / ours:.1f} times as fast"
    )
