"""What to draw, and how carefully."""

from dataclasses import dataclass

from inference.rendering.presets import Preset

MAX_PLANES = 6
Plane = tuple[float, float, float, float]
"""A normal and an offset. Points whose dot product with the normal exceeds it are cut away."""


@dataclass(frozen=True)
class Look:
    preset: Preset
    brightness: float = 1
    show_scan: bool = True
    hidden_labels: frozenset[int] = frozenset()
    planes: tuple[Plane, ...] = ()


@dataclass(frozen=True)
class Quality:
    level: int = 0
    """Each level halves the volume's resolution."""

    step_voxels: float = 1.6
    shade_every: float = 0.12
    """Light is worked out once for each such share of a pixel's colour, not for every step."""


BEST = Quality(step_voxels=0.7, shade_every=0.03)
