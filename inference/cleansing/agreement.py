"""How far people agree, and how wrong a model can still be."""

from collections.abc import Iterable, Sequence


def krippendorff_alpha(units: Iterable[Sequence[bool]]) -> float | None:
    """For yes-or-no answers, any number to a frame. None if all answers are the same."""
    pairable = [(sum(unit), len(unit)) for unit in units if len(unit) > 1]
    yes, total = sum(own for own, _ in pairable), sum(size for _, size in pairable)
    if not 0 < yes < total:
        return None
    observed = sum(own * (size - own) / (size - 1) for own, size in pairable)
    return 1 - observed * (total - 1) / (yes * (total - yes))


def error_bound(errors: int, audited: int) -> float:
    """The error rate is below this with 95% confidence (Clopper and Pearson, one-sided)."""
    from scipy.special import betaincinv

    return 1.0 if errors == audited else float(betaincinv(errors + 1, audited - errors, 0.95))
