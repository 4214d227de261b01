"""Transfer functions: the colour and opacity of each value."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

TABLE_SIZE = 128
Stop = tuple[float, tuple[float, float, float], float]
"""A value, its colour, and the share of light that a millimetre of it stops."""

BLACK, WHITE = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)
IVORY, FLESH, BLOOD = (1.0, 0.96, 0.88), (0.9, 0.5, 0.38), (0.75, 0.12, 0.1)


@dataclass(frozen=True)
class Preset:
    """Values are Hounsfield units for CT. Other scans are scaled to run from 0 to 1000.

    Whatever lies below the first stop is empty, and above the last nothing changes.
    """

    title: str
    hounsfield: bool
    stops: tuple[Stop, ...]
    maximum: bool = False
    """Show the largest value along each ray, black at the first stop and white at the last."""

    wall: bool = False
    """An endoscope's view of the surface at the first stop, in its colour. The view's tangents are
    then angles, and the look's brightness is the distance in millimetres that the light suits."""

    @property
    def low(self) -> float:
        return self.stops[0][0]

    @property
    def high(self) -> float:
        return self.stops[-1][0]

    def at(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Red, green, blue and extinction per millimetre, along a new last axis."""
        places = [stop[0] for stop in self.stops]
        columns = np.array([[*colour, opacity] for _, colour, opacity in self.stops]).T
        *colour, opacity = (np.interp(values, places, column) for column in columns)
        return np.stack([*colour, -np.log1p(-opacity)], axis=-1)

    def segments(self) -> NDArray[np.float32]:
        """For a stretch of ray whose value runs from one entry to another: its colour, and its
        mean extinction. Integrating beforehand (Engel et al., 2001) keeps long steps accurate."""
        values = np.linspace(self.low, self.high, TABLE_SIZE)
        along = np.linspace(0, 1, 33)[:-1] + 1 / 64
        samples = self.at(values[:, None, None] * (1 - along) + values[:, None] * along)
        extinction = samples[..., 3:] + 1e-9
        # The front of a stretch hides its back; a millimetre stands for any step.
        seen = extinction * np.exp(-np.cumsum(extinction, axis=2) / len(along))
        colour = (samples[..., :3] * seen).sum(axis=2) / seen.sum(axis=2)
        return np.concatenate([colour, samples[..., 3:].mean(axis=2)], axis=-1, dtype=np.float32)


WALL = Preset("Endoscope", True, ((-600, FLESH, 1 - 1e-6), (0, FLESH, 1 - 1e-6)), wall=True)
PRESETS = {
    "bone": Preset(
        "Bone",
        True,
        ((200, (0.8, 0.55, 0.4), 0), (320, (0.95, 0.85, 0.7), 0.55), (700, IVORY, 0.95)),
    ),
    "vessels": Preset(
        "Vessels", True, ((145, BLOOD, 0), (200, BLOOD, 0.3), (280, FLESH, 0.6), (450, IVORY, 0.9))
    ),
    "soft-tissue": Preset(
        "Soft tissue",
        True,
        (
            (10, (0.4, 0.1, 0.08), 0),
            (65, (0.5, 0.15, 0.12), 0.006),
            (100, (0.72, 0.28, 0.2), 0.025),
            (140, (1, 0.62, 0.42), 0.08),
            (220, (1, 0.88, 0.7), 0.35),
            (450, IVORY, 0.8),
        ),
    ),
    "skin": Preset("Skin", True, ((-600, (0.9, 0.65, 0.55), 0), (-300, (0.95, 0.75, 0.65), 0.95))),
    "mip": Preset("Maximum", True, ((100, BLACK, 0), (700, WHITE, 0)), maximum=True),
    "mr": Preset(
        "Tissue",
        False,
        (
            (100, (0.35, 0.2, 0.2), 0),
            (350, FLESH, 0.03),
            (700, (1, 0.85, 0.7), 0.2),
            (1000, IVORY, 0.6),
        ),
    ),
    "mr-bright": Preset(
        "Bright", False, ((500, FLESH, 0), (750, (1, 0.85, 0.7), 0.4), (1000, IVORY, 0.9))
    ),
    "mr-mip": Preset("Maximum", False, ((150, BLACK, 0), (1200, WHITE, 0)), maximum=True),
}


def presets_for(hounsfield: bool) -> dict[str, Preset]:
    """The first is the default."""
    return {name: preset for name, preset in PRESETS.items() if preset.hounsfield == hounsfield}
