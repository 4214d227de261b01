"""From each tag's chance to a verdict on the frame. Importable without torch."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray


def chance_unfit(chances: ArrayLike) -> NDArray[np.float64]:
    """That any tag along the last axis applies."""
    return np.asarray(1 - np.prod(1 - np.asarray(chances, float), axis=-1))


def suggested_tags(chances: Mapping[str, float]) -> list[str]:
    """Those more likely than not. Several weak reasons add up to the strongest of them."""
    likely = sorted(tag for tag, chance in chances.items() if chance >= 0.5)
    if not likely and chance_unfit(list(chances.values())) >= 0.5:
        return [max(chances, key=chances.__getitem__)]
    return likely
