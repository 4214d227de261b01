"""Climb to the nearest peak of the likeness, at the full resolution."""

from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy import optimize
from scipy.spatial.transform import Rotation

from inference.ultrasound.matching.patches import (
    MARGIN,
    PLAIN_EDGE_HU,
    PLAIN_HU,
    SAME_WAY_ROUND,
    SIDE,
    Patches,
    Values,
)
from inference.volumes.geometry import Affine, Vector, affine_from

LEVER = 30
"""Voxels. Turns are counted by how far they move a point this far out, to be like shifts."""


class Likeness:
    def __init__(self, patches: Patches, around: Values, free_scale: bool) -> None:
        # As one complex number, so that one look-up fetches both.
        self.features = np.stack([*around], axis=-1).view(np.complex64)[..., 0]
        self.patches, self.freedoms = patches, 7 if free_scale else 6
        inside = np.indices((1, SIDE, SIDE)).reshape(3, 1, -1)
        everywhere = patches.corners.T[:, :, None] + inside
        size = everywhere.max(axis=(1, 2)) + 1
        # Patches overlap, so each point is sampled once and then shared.
        unique, self.members = np.unique(
            np.ravel_multi_index(everywhere, size), return_inverse=True
        )
        self.points = np.vstack([*np.unravel_index(unique, size), 0 * unique + 1], dtype=np.float32)

    def climbed(
        self, start: Affine, steps: int, weights: Values | None = None
    ) -> tuple[float, Affine]:
        """The share of the echoes' pattern that the CT explains at the peak, and the move to it."""
        middle = self.patches.centres.mean(axis=0)
        echoes = self.patches.echoes * (1 if weights is None else np.sqrt(weights[:, None]))
        echoes = echoes / np.linalg.norm(echoes)

        def moved(change: Vector) -> Affine:
            turn = Rotation.from_rotvec(change[3:6] / LEVER).as_matrix()
            turn *= np.exp(change[6:].sum() / LEVER)
            return start @ affine_from(list(turn.T), middle - turn @ middle + change[:3])

        def cost(change: Vector) -> tuple[float, Vector]:
            move = moved(change)
            share, by_move = self._share(move, echoes)
            nudges = [(moved(change + each) - move)[:3] for each in 1e-5 * np.eye(len(change))]
            return -100 * share, -100 * (np.array(nudges) * by_move).sum(axis=(1, 2)) / 1e-5

        limits = {"maxfun": steps, "ftol": 1e-4}
        found = optimize.minimize(
            cost, np.zeros(self.freedoms), jac=True, method="L-BFGS-B", options=limits
        )
        return -float(found.fun) / 100, moved(found.x)

    def _share(self, move: Affine, echoes: Values) -> tuple[float, Values]:
        """And its derivative by each element of `move`."""
        sampled, slopes = self._sampled(move[:3].astype(np.float32) @ self.points + MARGIN)
        values, edges = sampled.real[self.members], sampled.imag[self.members]

        def dot(a: Values, b: Values) -> Values:
            return np.asarray(np.vecdot(a, b)[:, None])

        value_energy, shared = dot(values, values) + (SIDE * PLAIN_HU) ** 2, dot(values, edges)
        edge_energy = dot(edges, edges) - shared**2 / value_energy + (SIDE * PLAIN_EDGE_HU) ** 2
        by_value = dot(values, echoes)
        of_edges = (
            np.maximum(dot(edges, echoes) - shared * by_value / value_energy, 0) / edge_energy
        )
        of_values = (by_value - shared * of_edges) / value_energy
        predicted = of_values * values + of_edges * edges
        alone = by_value / value_energy
        discount = np.float32(1 - SAME_WAY_ROUND) * np.maximum(alone, 0)
        by_values = of_values * (echoes - predicted) - discount * (echoes - alone * values)
        pull_value, pull_edge = (
            2 * np.bincount(self.members.ravel(), each.ravel())
            for each in (by_values, of_edges * (echoes - predicted))
        )
        pulls = slopes.real * pull_value + slopes.imag * pull_edge
        return float((dot(predicted, echoes) - discount * by_value).sum()), pulls @ self.points.T

    def _sampled(self, at: Values) -> tuple[NDArray[np.complex64], NDArray[np.complex64]]:
        """Trilinear values, and their slopes along z, y and x."""
        shape = self.features.shape
        at = at.clip(0, np.array(shape, np.float32)[:, None] - 1.001)
        low = at.astype(np.intp)
        z, y, x = (at - low).astype(np.float32)
        offsets = np.ravel_multi_index(np.transpose(list(product((0, 1), repeat=3))), shape)
        cube = self.features.take(np.ravel_multi_index(low, shape) + offsets.reshape(2, 2, 2, 1))
        by_z = cube[1] - cube[0]
        square = cube[0] + z * by_z
        by_y, by_z = square[1] - square[0], by_z[0] + y * (by_z[1] - by_z[0])
        line = square[0] + y * by_y
        by_x = line[1] - line[0]
        slopes = [by_z[0] + x * (by_z[1] - by_z[0]), by_y[0] + x * (by_y[1] - by_y[0]), by_x]
        return line[0] + x * by_x, np.stack(slopes)
