"""What the label numbers mean, and the colours that they have everywhere."""

from collections.abc import Sequence

LIVER, LESION, VESSEL = 1, 2, 3
LIVER_STRUCTURES = ["liver", "lesion", "vessel"]

_COLOURS = [(232, 133, 94), (255, 214, 64), (72, 160, 255), (110, 220, 150), (205, 130, 255)]


def is_liver(structures: Sequence[str]) -> bool:
    return list(structures) == LIVER_STRUCTURES[: len(structures)]


def colour_of(label: int) -> tuple[int, int, int]:
    return _COLOURS[(label - 1) % len(_COLOURS)]
