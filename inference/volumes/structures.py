"""What the label numbers mean, and the colours that they have everywhere."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

LIVER, LESION, VESSEL = 1, 2, 3
LIVER_STRUCTURES = ["liver", "lesion", "vessel"]

_COLOURS = [(232, 133, 94), (255, 214, 64), (72, 160, 255), (110, 220, 150), (205, 130, 255)]


def is_liver(structures: Sequence[str]) -> bool:
    return list(structures) == LIVER_STRUCTURES[: len(structures)]


def structure_mask(
    labels: NDArray[Any], label: int, structures: Sequence[str]
) -> NDArray[np.bool_]:
    """The liver holds its lesions and vessels."""
    return np.asarray(labels > 0 if label == LIVER and is_liver(structures) else labels == label)


def colour_of(label: int) -> tuple[int, int, int]:
    return _COLOURS[(label - 1) % len(_COLOURS)]
