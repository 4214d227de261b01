"""How long work reports itself, without knowing who listens."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the fraction that is done, from 0 to 1, and what is happening now."""


def silent(fraction: float, stage: str) -> None:
    """Progress for callers who do not listen."""


def span(progress: Progress, start: float, end: float) -> Progress:
    """Progress for a step that fills `start` to `end` of the whole."""
    return lambda fraction, stage: progress(start + (end - start) * fraction, stage)
