"""Where rays start and where they go."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from inference.volumes.geometry import Vector

EYES_APART_MM = 63


@dataclass(frozen=True, eq=False)
class View:
    """A pinhole. The ray through (u, v), each from 0 to 1, is `corner + u·across + v·down`."""

    eye: Vector
    corner: Vector
    across: Vector
    down: Vector

    @classmethod
    def from_pose(cls, eye_to_world: ArrayLike, tangents: ArrayLike) -> Self:
        """As in WebXR: the eye looks along -z, and the tangents are left, right, bottom and top."""
        right, up, back, eye = np.asarray(eye_to_world, float)[:3].T
        to_left, to_right, to_bottom, to_top = np.asarray(tangents, float)
        corner = to_left * right + to_top * up - back
        return cls(eye, corner, (to_right - to_left) * right, (to_bottom - to_top) * up)

    @classmethod
    def along(cls, origin: ArrayLike, direction: ArrayLike) -> Self:
        """A single ray."""
        return cls(
            np.asarray(origin, float), np.asarray(direction, float), np.zeros(3), np.zeros(3)
        )

    def band(self, top: float, bottom: float) -> Self:
        """Only the rows between two heights."""
        return replace(self, corner=self.corner + top * self.down, down=(bottom - top) * self.down)


def orbit(
    target: Vector,
    distance_mm: float,
    aspect: float,
    *,
    turn_degrees: float = 0,
    rise_degrees: float = 0,
    field_degrees: float = 30,
    stereo: bool = False,
) -> list[View]:
    """Looking at `target` from the front, then turned to the patient's left and raised.

    The field spans the picture's shorter side. In stereo the left eye comes first; the two look
    parallel, and their pictures agree at the target's distance.
    """
    turn, rise = np.radians([turn_degrees, rise_degrees])
    right = np.array([-np.cos(turn), -np.sin(turn), 0])
    back = np.array([-np.sin(turn) * np.cos(rise), np.cos(turn) * np.cos(rise), np.sin(rise)])
    half_height = np.tan(np.radians(field_degrees) / 2) / min(aspect, 1)
    half_width, views = half_height * aspect, []
    for aside_mm in (-EYES_APART_MM / 2, EYES_APART_MM / 2) if stereo else (0,):
        eye, shift = target + distance_mm * back + aside_mm * right, -aside_mm / distance_mm
        tangents = shift - half_width, shift + half_width, -half_height, half_height
        views.append(
            View.from_pose(np.column_stack([right, np.cross(back, right), back, eye]), tangents)
        )
    return views
