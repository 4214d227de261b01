"""Stored numbers to real values, without overflow and in as little memory as is exact."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

INT16 = np.iinfo(np.int16)


def rescaled(stored: NDArray[Any], slope: float, intercept: float) -> NDArray[Any]:
    """`stored * slope + intercept` as int16 if that is exact, else as float32."""
    if stored.dtype == np.int16 and (slope, intercept) == (1, 0):
        return stored
    if stored.dtype.kind in "iu" and slope == 1 and abs(intercept) <= INT16.max:
        low, high = int(stored.min()) + intercept, int(stored.max()) + intercept
        if intercept == int(intercept) and low >= INT16.min and high <= INT16.max:
            # The cast may wrap around, but the sum is known to fit, so it wraps back.
            values = stored.astype(np.int16)
            values += np.int16(intercept)
            return values
    real = stored.astype(np.float32, copy=False)
    if (slope, intercept) != (1, 0):
        real = real * np.float32(slope) + np.float32(intercept)
    finite = np.isfinite(real)
    if finite.all():
        return real
    return np.where(finite, real, real[finite].min() if finite.any() else np.float32(0))
