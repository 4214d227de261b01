"""Try every turn and shift within reach, at half the resolution.

A patch is small enough to look the same when turned a little. So each is compared once with the
CT at every offset, and a pose then costs one look-up for each patch.
"""

from itertools import product

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial.transform import Rotation

from inference.ultrasound.matching.patches import (
    MARGIN,
    PLAIN_EDGE_HU,
    PLAIN_HU,
    SAME_WAY_ROUND,
    SIDE,
    STEP_MM,
    Patches,
    Values,
)
from inference.volumes.geometry import Affine, affine_from

REACH_MM, REACH_DEGREES, STEP_DEGREES = 24, 16, 4
DISTINCT_MM = 6
HALF, OFFSETS = SIDE // 2, MARGIN + 1
SHIFTS = 2 * round(REACH_MM / STEP_MM / 2) + 1


def promising_moves(patches: Patches, around: Values, count: int) -> list[Affine]:
    """The best moves of the patches that differ from each other, best first."""
    centres = patches.centres
    middle, turns = centres.mean(axis=0), _turns()
    swings = (centres - middle) @ (turns - np.eye(3)).transpose(0, 2, 1)
    spare = (OFFSETS - SHIFTS) // 2
    starts = np.rint(swings / 2).astype(int).clip(-spare, spare) + spare
    totals = np.zeros((len(turns), SHIFTS, SHIFTS, SHIFTS), np.float32)
    features = _Features(around)
    for number, (corner, echoes) in enumerate(zip(patches.corners, patches.echoes, strict=True)):
        windows = sliding_window_view(features.explained(corner, echoes), (SHIFTS,) * 3)
        totals += windows[*starts[:, number].T]

    beyond = np.linalg.norm(np.indices(totals.shape[1:]) - SHIFTS // 2, axis=0) > SHIFTS / 2
    totals[:, beyond] = 0
    best = np.argpartition(totals, -6000, axis=None)[-6000:]
    turn, *shift = np.unravel_index(best[np.argsort(-totals.flat[best])], totals.shape)
    shifts = 2.0 * (np.stack(shift, axis=1) - SHIFTS // 2)
    places = swings[:, :: len(centres) // 16 + 1][turn] + shifts[:, None]
    left, moves = np.ones(len(best), bool), list[Affine]()
    while left.any() and len(moves) < count:
        at = int(left.argmax())
        left &= np.linalg.norm(places - places[at], axis=2).mean(axis=1) > DISTINCT_MM / STEP_MM
        rotation = turns[turn[at]]
        moves.append(affine_from(list(rotation.T), middle - rotation @ middle + shifts[at]))
    return moves


def _turns() -> np.ndarray:
    steps = range(-REACH_DEGREES, REACH_DEGREES + 1, STEP_DEGREES)
    vectors = [each for each in product(steps, repeat=3) if np.linalg.norm(each) <= REACH_DEGREES]
    return np.asarray(Rotation.from_rotvec(vectors, degrees=True).as_matrix())


class _Features:
    """The CT, with all that the regression needs of it worked out for every place at once."""

    def __init__(self, around: Values) -> None:
        halved = (around[:, :, :-1:2] + around[:, :, 1::2]) / 2
        # Both even and odd planes are kept, since a patch may lie on either.
        self.values, self.edges = values, edges = (halved[..., :-1:2] + halved[..., 1::2]) / 2
        value_energy, shared, edge_energy = (
            _correlated(product, np.ones((HALF, HALF)))
            for product in (values**2, values * edges, edges**2)
        )
        self.value_weight = 1 / (value_energy + (HALF * PLAIN_HU) ** 2)
        self.overlap = shared * self.value_weight
        self.edge_weight = 1 / (edge_energy - shared * self.overlap + (HALF * PLAIN_EDGE_HU) ** 2)

    def explained(self, corner: np.ndarray, echoes: Values) -> Values:
        """One patch's likeness at each offset. Edges may only brighten it."""
        z, y, x = corner[0], corner[1] // 2, corner[2] // 2
        box = np.s_[z : z + 2 * OFFSETS : 2, y : y + OFFSETS, x : x + OFFSETS]
        wider = np.s_[box[0], y : y + OFFSETS + HALF, x : x + OFFSETS + HALF]
        template = echoes.reshape(HALF, 2, HALF, 2).sum(axis=(1, 3)) / 2
        by_value, by_edge = (
            _correlated(each[wider], template)[:, :OFFSETS, :OFFSETS]
            for each in (self.values, self.edges)
        )
        by_edge = np.maximum(by_edge - self.overlap[box] * by_value, 0)
        by_value = np.minimum(by_value, -by_value * SAME_WAY_ROUND**0.5)
        return np.asarray(by_value**2 * self.value_weight[box] + by_edge**2 * self.edge_weight[box])


def _correlated(stack: Values, template: np.ndarray) -> Values:
    """With the template's corner at each voxel. Near a plane's far sides it is meaningless."""
    tall = np.ascontiguousarray(stack).reshape(-1, stack.shape[2])
    return np.asarray(cv2.filter2D(tall, -1, template, anchor=(0, 0)), np.float32).reshape(
        stack.shape
    )
