"""Where a trainee's scope is. Plain state with no I/O."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from inference.colonography.gas import Gas
from inference.colonography.route import Route
from inference.volumes.geometry import Vector, transform

SPEED_MM_S, TURN_RAD_S = 18, 1.1
SCOPE_RADIUS_MM, STRIDE_MM = 2.4, 0.5


@dataclass
class Flight:
    gas: Gas
    route: Route
    along_mm: float = 0
    free_pose: Vector | None = None
    """Set once the trainee steers, and until they rejoin the path."""

    touching: bool = False

    @property
    def pose(self) -> Vector:
        return self.route.pose_at(self.along_mm) if self.free_pose is None else self.free_pose

    def follow(self, along_mm: float) -> None:
        self.along_mm = float(np.clip(along_mm, 0, self.route.length_mm))
        self.free_pose, self.touching = None, False

    def steer(self, forward: float, right: float, up: float, roll: float, seconds: float) -> None:
        """Each control runs from -1 to 1. With no turning, a scope on the path stays on it."""
        distance_mm = forward * SPEED_MM_S * seconds
        if self.free_pose is None and not (right or up or roll):
            return self.follow(self.along_mm + distance_mm)
        pose = self.pose.copy()
        pose[:, :3] @= Rotation.from_rotvec(
            TURN_RAD_S * seconds * np.array([up, -right, -roll])
        ).as_matrix()
        self.touching, strides = False, int(np.ceil(abs(distance_mm) / STRIDE_MM))
        for _ in range(strides):
            pose[:, 3] = self._slid(pose[:, 3], -pose[:, 2] * distance_mm / strides)
        self.free_pose, self.along_mm = pose, self.route.nearest_mm(pose[:, 3])
        return None

    def _slid(self, point: Vector, stride: Vector) -> Vector:
        """Along the wall, and never into it. Strides are far shorter than any wall is thick."""
        room, here = self.gas.clearance_at([point + stride, point])
        if room >= min(SCOPE_RADIUS_MM, here):
            return point + stride
        self.touching = True
        away = self.gas.clearance_at(point + np.eye(3)) - self.gas.clearance_at(point - np.eye(3))
        slid: Vector = point + stride - away * (stride @ away) / (away @ away + 1e-9)
        return slid if self.gas.clearance_at(slid)[0] >= SCOPE_RADIUS_MM else point


def along_route(route: Route, step_mm: float) -> Iterator[Vector]:
    return (route.pose_at(along_mm) for along_mm in np.arange(0, route.length_mm, step_mm))


def wandering(route: Route, gas: Gas, count: int, random: np.random.Generator) -> Iterator[Vector]:
    """Views as a hand would give them: off the middle, at any roll, and often at the wall."""
    # Where the scan ends, the lumen opens onto nothing.
    level = transform(gas.world_to_cell, route.points)[:, 2]
    inside_mm = np.minimum(level, gas.clearance_mm.shape[2] - level) * gas.cell_mm[2]
    for place in np.sort(
        random.choice(np.flatnonzero(inside_mm >= min(35, inside_mm.max())), count)
    ):
        pose = route.poses[place].copy()
        aside = Rotation.random(rng=random).apply([1, 0, 0]) * random.uniform(0, 0.7)
        pose[:, 3] += aside * max(gas.clearance_at(pose[:, 3])[0] - SCOPE_RADIUS_MM, 0)
        turn = random.uniform(0, 2 * np.pi), abs(random.normal(0, 0.7)) + np.pi * random.integers(2)
        pose[:, :3] @= Rotation.from_euler("ZYZ", [*turn, random.uniform(0, 2 * np.pi)]).as_matrix()
        yield pose
