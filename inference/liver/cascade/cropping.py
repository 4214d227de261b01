"""The Gaussian of the thesis's section 3.2.5."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

LEAST_SIGMA = 0.5


def fit_gaussian(counts: NDArray[np.int64]) -> tuple[float, float]:
    """Mean and σ, in slices. By least squares, as the stray slices would drag moments along."""
    at, heights = np.arange(len(counts)), counts / max(counts.max(), 1)

    def misfit(values: NDArray[np.float64]) -> NDArray[np.float64]:
        height, mean, sigma = values
        return np.asarray(height * np.exp(-(((at - mean) / sigma) ** 2) / 2) - heights)

    guess = 1, heights.argmax(), max(heights.sum() / np.sqrt(2 * np.pi), 2 * LEAST_SIGMA)
    _, mean, sigma = least_squares(misfit, guess, bounds=((0, -np.inf, LEAST_SIGMA), np.inf)).x
    return float(mean), float(sigma)


def stray_slices(counts: NDArray[np.int64], kept_sigmas: float) -> NDArray[np.bool_]:
    """`counts` are each slice's liver pixels."""
    mean, sigma = fit_gaussian(counts)
    return np.asarray(np.abs(np.arange(len(counts)) - mean) > kept_sigmas * sigma)
