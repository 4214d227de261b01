"""Estimates with 95% confidence intervals."""

from collections.abc import Callable, Sequence
from typing import TypedDict, TypeVar

import numpy as np

Item = TypeVar("Item")


class Estimate(TypedDict):
    value: float
    interval: list[float] | None


def over_patients(
    patients: Sequence[Sequence[Item]],
    statistic: Callable[[list[Item]], float],
    resamples: int = 2000,
) -> Estimate | None:
    """A bootstrap that draws whole patients, since one person's scans are not independent."""
    if not (patients := [scans for scans in patients if scans]):
        return None

    def of(drawn: Sequence[int]) -> float:
        return float(statistic([scan for index in drawn for scan in patients[index]]))

    draws = np.random.default_rng(0).integers(len(patients), size=(resamples, len(patients)))
    interval = np.nanpercentile([of(drawn) for drawn in draws], [2.5, 97.5]).round(4).tolist()
    return Estimate(
        value=round(of(range(len(patients))), 4), interval=interval if len(patients) > 1 else None
    )


def proportion(successes: int, trials: int) -> Estimate | None:
    """With Wilson's interval."""
    from scipy.stats import binomtest  # Slow to load, and the site imports this module.

    if not trials:
        return None
    low, high = binomtest(successes, trials).proportion_ci(method="wilson")
    return Estimate(value=round(successes / trials, 4), interval=[round(low, 4), round(high, 4)])


def as_text(estimate: Estimate | None, digits: int) -> str:
    if estimate is None:
        return "–"
    ends = " to ".join(f"{end:.{digits}f}" for end in estimate["interval"] or [])
    return f"{estimate['value']:.{digits}f}" + (f" ({ends})" if ends else "")
