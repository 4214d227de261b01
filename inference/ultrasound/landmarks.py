"""A first guess at a clip's place, from points that someone has found in it and in the CT."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from scipy.spatial.transform import Rotation

from inference.choices import Coordinate, Point
from inference.refusal import Refusal
from inference.volumes.geometry import Affine, Vector, affine_from

FEWEST, MOST = 3, 50
NARROWEST_MM = 5


class Landmark(BaseModel):
    model_config = ConfigDict(extra="forbid")

    frame: int = Field(ge=0, description="From 0")
    pixel: tuple[Coordinate, Coordinate] = Field(description="Column and row, from 0")
    point_ras_mm: Point


def check_landmarks(
    landmarks: Sequence[Landmark], size: tuple[int, int], count: int, tracked: Sequence[int]
) -> None:
    """`tracked` are the numbers of the frames that have a pose."""
    if tracked and not landmarks:
        return
    if not FEWEST <= len(landmarks) <= MOST:
        raise Refusal(f"Give {FEWEST} to {MOST} pairs of landmarks. Only a sweep can do without.")
    frames = {each.frame for each in landmarks}
    if max(frames) >= count:
        raise Refusal(f"There is no frame {max(frames)}. They are numbered 0 to {count - 1}.")
    if not tracked and len(frames) > 1:
        raise Refusal("Without tracking, all landmarks must be on one frame.")
    if tracked and not frames <= set(tracked):
        raise Refusal("A landmark is on a frame that has no valid tracking.")
    if not all(
        -1 <= at <= side for each in landmarks for at, side in zip(each.pixel, size, strict=True)
    ):
        raise Refusal(f"A landmark lies outside the frame, which is {size[0]}×{size[1]} pixels.")
    _check_spread(np.array([each.point_ras_mm for each in landmarks]))


def aligned(points: Vector, targets: Vector, free_scale: bool) -> tuple[Affine, float]:
    """The turn and shift that take `points`, times the scale, nearest to `targets`."""
    own, theirs = points - points.mean(axis=0), targets - targets.mean(axis=0)
    scale = float(np.linalg.norm(theirs)) / max(float(np.linalg.norm(own)), 1) if free_scale else 1
    _check_spread(scale * points)
    turn = Rotation.align_vectors(theirs, own)[0].as_matrix()
    shift = targets.mean(axis=0) - scale * turn @ points.mean(axis=0)
    return affine_from(list(turn.T), shift), scale


def _check_spread(points_mm: Vector) -> None:
    centred = points_mm - points_mm.mean(axis=0)
    across = np.linalg.svd(centred)[2][1]
    if np.ptp(centred @ across) < NARROWEST_MM:
        raise Refusal("The landmarks lie nearly on one line. Spread them out as a triangle.")
