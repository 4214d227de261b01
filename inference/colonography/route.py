"""The way through the colon from the rectum, with a jump wherever it has collapsed."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from inference.colonography.centre_line import STEP_MM, centre_line
from inference.colonography.gas import Gas, Pocket
from inference.refusal import Refusal
from inference.volumes.geometry import Vector, bounding_box

WIDE_ENOUGH_MM, LARGE_ENOUGH_ML, MOST_POCKETS = 6.5, 8, 9
INFLATED_ML = 40
"""A colon that was filled for the scan holds a litre or more. Everyday gas is a few bubbles."""

STOMACH_MM = 120
LONGEST_GAP_MM, GAP_COST = 220, 0.35
TOWARDS_CAECUM = np.array([0.4, 0, -0.15])
LOOK_AHEAD_MM = 9


@dataclass(frozen=True, eq=False)
class Route:
    stretches: list[Vector]

    @cached_property
    def points(self) -> Vector:
        return np.concatenate(self.stretches)

    @property
    def length_mm(self) -> float:
        return (len(self.points) - 1) * STEP_MM

    @cached_property
    def poses(self) -> Vector:
        """For each point, the columns right, up, back and position, with no roll on the way."""
        poses, up = [], np.array([0.01, 1.0, 0.02])
        for stretch in self.stretches:
            slopes = np.gradient(stretch, axis=0)
            headings = ndimage.gaussian_filter1d(
                slopes, LOOK_AHEAD_MM / STEP_MM, axis=0, mode="nearest"
            )
            for point, heading in zip(stretch, headings, strict=True):
                poses.append(pose := facing(point, heading, up))
                up = pose[:, 1]
        return np.array(poses)

    def pose_at(self, along_mm: float) -> Vector:
        place = np.clip(along_mm / STEP_MM, 0, len(self.points) - 1)
        here, there = self.poses[int(place)], self.poses[int(np.ceil(place))]
        if np.linalg.norm(there[:, 3] - here[:, 3]) > 2 * STEP_MM:
            return here  # type: ignore[no-any-return]
        _, up, back, point = (here + place % 1 * (there - here)).T
        return facing(point, -back, up)

    def nearest_mm(self, point: ArrayLike) -> float:
        return float(np.linalg.norm(self.points - np.asarray(point), axis=1).argmin()) * STEP_MM


def facing(point: Vector, heading: Vector, up: Vector) -> Vector:
    back = -heading / np.linalg.norm(heading)
    right = np.cross(up, back)
    right /= np.linalg.norm(right)
    return np.column_stack([right, np.cross(back, right), back, point])


def find_route(gas: Gas, point: ArrayLike | None = None) -> Route:
    """Through the colon, or else through the one organ that holds `point`."""
    if point is not None:
        line = centre_line(gas.pocket_at(point), gas)
        if len(line) < 5:
            raise Refusal("That pocket of gas is too small to fly through.")
        nearer_end = np.linalg.norm(line[[0, -1]] - np.asarray(point), axis=1).argmin()
        return Route([line[::-1] if nearer_end else line])
    roomy = [
        p
        for p in gas.pockets
        if p.clearance_mm.max() >= WIDE_ENOUGH_MM and p.volume_ml >= LARGE_ENOUGH_ML
    ]
    roomy = sorted(roomy, key=lambda pocket: -pocket.volume_ml)[:MOST_POCKETS]
    found = [(pocket, line) for pocket in roomy if len(line := centre_line(pocket, gas)) >= 10]
    found = [(pocket, line) for pocket, line in found if not _is_stomach(pocket, line, gas)]
    if sum(pocket.volume_ml for pocket, _ in found) < INFLATED_ML:
        raise Refusal(
            "This CT has no air-filled lumen to fly through. It needs a colon that was inflated "
            "for the scan, as in CT colonography. For another hollow organ, give a point in it."
        )
    return Route(_chain([line for _, line in found]))


def _is_stomach(pocket: Pocket, line: Vector, gas: Gas) -> bool:
    """A bag and no tube, that lies high among the gas and not on its right."""
    across, _, levels = bounding_box(gas.clearance_mm) or pocket.box
    x, _, z = ((side.start + side.stop) / 2 for side in pocket.box)
    height = levels.stop - levels.start
    high = z > levels.start + 0.7 * height or height * gas.cell_mm[2] < STOMACH_MM
    left = x < across.start + 0.65 * (across.stop - across.start)
    return bool(high and left and len(line) * STEP_MM < 8 * pocket.clearance_mm.max())


def _chain(lines: list[Vector]) -> list[Vector]:
    """From the lowest end, the order that covers most colon across the shortest gaps."""
    # Way 2n is line n, and way 2n + 1 the same backwards.
    ways = [way for line in lines for way in (line, line[::-1])]

    @cache
    def best_from(last: int, unused: frozenset[int]) -> tuple[float, tuple[int, ...]]:
        # It ends at the caecum, which lies low on the right.
        options: list[tuple[float, tuple[int, ...]]] = [
            (float(ways[last][-1] @ TOWARDS_CAECUM), (last,))
        ]
        for way in (way for way in range(len(ways)) if way // 2 in unused):
            if (gap_mm := float(np.linalg.norm(ways[way][0] - ways[last][-1]))) <= LONGEST_GAP_MM:
                worth, order = best_from(way, unused - {way // 2})
                options.append(
                    (worth + len(ways[way]) * STEP_MM - GAP_COST * gap_mm, (last, *order))
                )
        return max(options)

    first = int(np.argmin([way[0, 2] for way in ways]))
    _, order = best_from(first, frozenset(range(len(lines))) - {first // 2})
    return [ways[way] for way in order]
