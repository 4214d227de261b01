"""The way through the colon from the rectum, with a jump wherever it has collapsed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from inference.colonography.centre_line import STEP_MM, centre_line
from inference.colonography.gas import Gas, Pocket
from inference.refusal import Refusal
from inference.volumes.geometry import Vector

WIDE_ENOUGH_MM, LARGE_ENOUGH_ML, MOST_POCKETS = 6.5, 8, 9
INFLATED_ML = 40
"""A colon that was filled for the scan holds a litre or more. Everyday gas is a few bubbles."""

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
    """A bag and no tube, in the upper abdomen and not on the right."""
    widths = 2 * gas.clearance_at(line)
    x, _, z = (np.mean([side.start, side.stop]) for side in pocket.box)
    columns, _, levels = (
        np.flatnonzero(gas.clearance_mm.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))
    )
    high = (
        z > levels[0] + 0.7 * (levels[-1] - levels[0])
        or levels[-1] - levels[0] < 120 / gas.cell_mm[2]
    )
    return bool(
        high
        and x < columns[0] + 0.65 * (columns[-1] - columns[0])
        and len(line) * STEP_MM < 4 * widths.max()
    )


def _chain(lines: list[Vector]) -> list[Vector]:
    """From the lowest end, the order that covers most colon across the shortest gaps."""
    ways = [[line, line[::-1]] for line in lines]
    first = min(
        ((at, way) for at in range(len(lines)) for way in (0, 1)),
        key=lambda each: ways[each[0]][each[1]][0, 2],
    )
    best = {(frozenset([first[0]]), first): (0.0, [first])}
    frontier = dict(best)
    while frontier:
        grown: dict[
            tuple[frozenset[int], tuple[int, int]], tuple[float, list[tuple[int, int]]]
        ] = {}
        for (used, (at, way)), (worth, order) in frontier.items():
            for other in ((o, w) for o in range(len(lines)) if o not in used for w in (0, 1)):
                line = ways[other[0]][other[1]]
                gap_mm = float(np.linalg.norm(line[0] - ways[at][way][-1]))
                total, key = (
                    worth + len(line) * STEP_MM - GAP_COST * gap_mm,
                    (used | {other[0]}, other),
                )
                if gap_mm <= LONGEST_GAP_MM and total > grown.get(key, (-np.inf,))[0]:
                    grown[key] = total, [*order, other]
        best, frontier = best | grown, grown
    chains = [(worth, [ways[at][way] for at, way in order]) for worth, order in best.values()]
    # It ends at the caecum, which lies low on the right.
    return max(chains, key=lambda each: each[0] + each[1][-1][-1] @ TOWARDS_CAECUM)[1]
