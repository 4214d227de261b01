"""How much speckle a frame has, and how sharp its edges are. Neither knows any filter."""

import cv2
import numpy as np
from scipy import ndimage, optimize
from skimage.feature import canny

WINDOW = 11


def real_frames(data):
    """Each frame's name, picture, fan, and liver tissue clear of masses and of the capsule."""
    for path in sorted((data / "ultrasound/images").iterdir()):
        labels, fan = (
            cv2.imread(str(data / "ultrasound" / kind / f"{path.stem}.png"), cv2.IMREAD_GRAYSCALE)
            for kind in ("masks", "fan_masks")
        )
        tissue = ndimage.minimum_filter((labels == 1) & (fan > 0), WINDOW + 4)
        yield path.stem, cv2.imread(str(path), cv2.IMREAD_COLOR_RGB), fan > 0, tissue


def brightness(picture):
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY).astype(np.float32)


def speckle(levels, tissue):
    """The speckle index: the median, over small windows, of spread divided by mean."""
    mean, square = (cv2.blur(each, (WINDOW, WINDOW))[tissue] for each in (levels, levels**2))
    return float(np.median(np.sqrt(np.maximum(square - mean**2, 0)) / np.maximum(mean, 1)))


def blurred_as_much(levels, tissue, wanted):
    """The Gaussian blur that leaves the speckle index `wanted`."""

    def blurred(sigma):
        return cv2.GaussianBlur(levels, (0, 0), sigma)

    return blurred(
        optimize.brentq(lambda sigma: speckle(blurred(sigma), tissue) - wanted, 0.2, 20, xtol=0.02)
    )


def edges_of(levels, fan):
    """Canny's edges of the original, at a scale above the speckle's, away from the fan's rim."""
    inner = ndimage.minimum_filter(fan, 25)
    slopes = 8 * ndimage.gaussian_gradient_magnitude(levels, 3)[inner]
    return canny(levels, 3, *np.percentile(slopes, [90, 97])) & inner


def steepness(levels, edges):
    return float(np.hypot(*np.gradient(levels))[edges].mean())


def clean_up_scores(picture, cleaned, fan, tissue):
    """The share of speckle that is left, and of the edges' steepness: cleaned, and blurred."""
    before, after = brightness(picture), brightness(cleaned)
    left, edges = speckle(after, tissue), edges_of(before, fan)
    kept = (steepness(each, edges) for each in (after, blurred_as_much(before, tissue, left)))
    return left / speckle(before, tissue), *(each / steepness(before, edges) for each in kept)
