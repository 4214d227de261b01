"""B-mode ultrasound simulated from a CT and its labels, by following a pulse along each line.

Random scatterers are convolved with the pulse, interfaces reflect by their angle to the beam, and
what lies in front weakens what lies behind. Placing ultrasound in a CT assumes none of this.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial.transform import Rotation

from inference.samples.canvas import Canvas, Field
from inference.volumes.geometry import Affine, Vector, affine_from, bounding_box, grown, transform
from inference.volumes.masks import pieces_of
from inference.volumes.structures import LESION, VESSEL
from inference.volumes.volume import LabelMap, Volume

AROUND_LIVER_MM = 60
# By Hounsfield value: gas, fat, fluid, muscle, enhanced organs, blood, and bone.
TISSUE_HU = -600, -200, -40, 5, 45, 110, 170, 260, 400
SCATTER_DB = 6, 6, 7, -12, -3, 0, -14, -14, 6
IMPEDANCE_MRAYL = 0.05, 1.34, 1.38, 1.5, 1.68, 1.64, 1.61, 1.65, 6
LOSS_DB_PER_CM = 40, 4, 4, 1, 4.5, 3.5, 1.2, 1.2, 60
LIVER_LOSS_DB_PER_CM = 3.5
"""There and back, at 3.5 MHz. The scanner's gain makes up for this much."""

LESION_DB = -9, -5, 0, 5, 8
"""A lesion's look in CT says little about its echoes, and some have none of their own."""

DYNAMIC_RANGE_DB, WHITE_DB = 55, 35


@dataclass(frozen=True)
class Probe:
    """A curved array. Its space has x along the face, y into the body, and 0 at the middle."""

    size: tuple[int, int] = 640, 480
    depth_mm: float = 150
    radius_mm: float = 50
    half_angle: float = np.radians(32)
    lines: int = 160
    samples: int = 300

    @property
    def pixel_mm(self) -> float:
        return self.depth_mm / (0.82 * self.size[1])

    @property
    def pixel_to_probe(self) -> Affine:
        corner = np.array([-self.size[0] / 2, -0.14 * self.size[1], 0]) * self.pixel_mm
        return affine_from(list(np.diag([self.pixel_mm, self.pixel_mm, 1])), corner)

    def points_mm(self, stretch: float) -> Vector:
        """By depth and line. A scanner takes sound to be slower or faster than it is."""
        angles = np.linspace(-self.half_angle, self.half_angle, self.lines)
        reach = self.radius_mm + stretch * np.linspace(0, self.depth_mm, self.samples)[:, None]
        x, y = reach * np.sin(angles), reach * np.cos(angles) - self.radius_mm
        return np.stack([x, y, 0 * x], axis=-1)

    def on_screen(self, by_line: Field) -> NDArray[np.uint8]:
        shown = cv2.remap(by_line, *self._screen_to_lines, cv2.INTER_LINEAR)
        return np.asarray(shown.clip(0, 255), np.uint8)

    @cached_property
    def _screen_to_lines(self) -> tuple[Field, Field]:
        rows, columns = np.indices(self.size[::-1])
        x, y, _ = transform(self.pixel_to_probe, np.stack([columns, rows, 0 * rows], axis=-1)).T
        line = (np.arctan2(x, y + self.radius_mm) / self.half_angle + 1) / 2 * (self.lines - 1)
        depth = (np.hypot(x, y + self.radius_mm) - self.radius_mm) / self.depth_mm
        return line.T.astype(np.float32), (depth.T * (self.samples - 1)).astype(np.float32)


class Body:
    """How the tissue around a liver scatters, reflects and absorbs. Much of it is not in the CT."""

    def __init__(self, scan: Volume, labels: LabelMap, seed: int) -> None:
        liver_box = bounding_box(labels.voxels)
        assert liver_box
        box = grown(liver_box, AROUND_LIVER_MM / scan.spacing_mm, scan.shape)
        scan, self.labels = scan.cropped(box), labels.cropped(box)
        self.world_to_voxel: Affine = np.linalg.inv(scan.voxel_to_world).astype(np.float64)
        canvas = Canvas((0, 0, 0), scan.shape, scan.spacing_mm, seed)

        def blurred(values: NDArray[np.generic], mm: float) -> Field:
            return np.asarray(ndimage.gaussian_filter(values, mm / scan.spacing_mm, output="f4"))

        hu, numbers = blurred(scan.voxels, 1.2), self.labels.voxels
        liver = numbers > 0
        scatter, impedance, loss = (
            np.interp(hu, TISSUE_HU, table).astype(np.float32)
            for table in (SCATTER_DB, IMPEDANCE_MRAYL, LOSS_DB_PER_CM)
        )
        scatter += 3 * canvas.noise(18) + 2.5 * canvas.noise(6)
        scatter[liver] = (1.2 * canvas.noise(25) + 0.7 * canvas.noise(6))[liver]
        impedance[liver], loss[liver] = 1.66, LIVER_LOSS_DB_PER_CM

        lesions, sizes = pieces_of(numbers == LESION)
        scatter += np.append(0, canvas.random.choice(LESION_DB, len(sizes) - 1))[lesions]
        # Not every vessel is labelled, and ultrasound shows some that are too fine for the CT.
        usual, high = np.percentile(hu[liver], [50, 84])
        enhanced = hu > usual + max(2.5 * (high - usual), 20)
        fine = np.hypot(canvas.noise(22), canvas.noise(22)) < 0.11
        self.vessels = (numbers == VESSEL) | (liver & (lesions == 0) & (enhanced | fine))
        blood = blurred(self.vessels, 0.7)
        portal = canvas.noise(50) > 0  # Only portal veins have bright walls.
        scatter += 14 * portal * (blurred(self.vessels, 2) - blood).clip(0) - 22 * blood
        impedance -= 0.06 * blood
        loss -= 2.3 * blood
        self.fields = scatter, impedance, loss

    def window(self, random: np.random.Generator) -> Affine:
        """Somewhere in front or on the right from which a probe looks deep into the liver."""
        inside = np.argwhere(self.labels.voxels[::2, ::2, ::2]) * 2
        points = transform(self.labels.voxel_to_world, inside)
        target = (points[random.integers(len(points))] + points.mean(axis=0)) / 2
        bearing, rise = np.radians([random.uniform(-10, 95), random.uniform(-30, 10)])
        outward = np.array([np.sin(bearing), np.cos(bearing), np.tan(rise)]) * np.cos(rise)
        along = (points - target) @ outward
        near_line = np.linalg.norm(points - target - np.outer(along, outward), axis=1) < 15
        skin = target + (along[near_line].max(initial=0) + random.uniform(10, 25)) * outward
        across = np.cross(outward, random.normal(size=3))
        across /= np.linalg.norm(across)
        return affine_from([across, -outward, np.cross(across, -outward)], skin)


class Examination:
    """One look at a body: it lies a little differently than in the CT, and a rib is in the way."""

    def __init__(self, body: Body, probe: Probe, random: np.random.Generator) -> None:
        self.body, self.probe, self.random = body, probe, random
        self.points_mm = probe.points_mm(stretch=random.uniform(0.985, 1.015))
        self.waves = random.normal(0, 2 * np.pi / 200, (3, 3)), random.uniform(0, 2 * np.pi, 3)
        across = np.linspace(-1, 1, probe.lines) - random.uniform(-1.3, 1.3)
        self.rib_db = 25 * np.exp(-((across / random.uniform(0.08, 0.2)) ** 4))

    def frame(self, probe_to_world: Affine) -> NDArray[np.uint8]:
        probe, random = self.probe, self.random
        points = self.points_mm.copy()
        points[..., 2] = random.normal(0, 1.2, points.shape[:2])  # The beam's thickness.
        scatter_db = self._sampled(self.body.fields[0], probe_to_world, points)
        impedance, loss = (
            self._sampled(field, probe_to_world, self.points_mm) for field in self.body.fields[1:]
        )
        along, across = np.gradient(impedance)
        facing = along**2 / (along**2 + across**2 + 1e-9)
        reflected = np.abs(along) / (2 * impedance) * facing
        step_cm = probe.depth_mm / probe.samples / 10
        lost_db = np.cumsum(loss - LIVER_LOSS_DB_PER_CM, axis=0) * step_cm + self.rib_db

        def pulse(amplitude: Field | float) -> Field:
            grains = amplitude * random.standard_normal(impedance.shape, np.float32)
            return np.asarray(3 * cv2.GaussianBlur(grains, (0, 0), 1.1, sigmaY=0.6), np.float32)

        amplitude = np.hypot(10 ** (scatter_db / 20), 400 * reflected) * 10 ** (-lost_db / 20)
        signal = np.hypot(pulse(amplitude) + pulse(0.06), pulse(amplitude) + pulse(0.06))
        level = 1 + (20 * np.log10(signal + 1e-6) - WHITE_DB) / DYNAMIC_RANGE_DB
        return probe.on_screen((255 * level).clip(8).astype(np.float32))

    def _sampled(self, field: Field, probe_to_world: Affine, points: Vector) -> Field:
        world = transform(probe_to_world, points)
        shifts_mm = np.sin(world @ self.waves[0] + self.waves[1])
        voxels = np.moveaxis(transform(self.body.world_to_voxel, world + shifts_mm), -1, 0)
        return np.asarray(ndimage.map_coordinates(field, voxels, order=1, mode="nearest"))


def fanned(middle: Affine, count: int, degrees: float = 30, slide_mm: float = 16) -> list[Affine]:
    """The poses of a probe that is tilted and slid through `middle`."""
    return [
        middle
        @ affine_from(
            list(Rotation.from_euler("x", share * degrees, degrees=True).as_matrix().T),
            np.array([0, 0, share * slide_mm]),
        )
        for share in np.linspace(-0.5, 0.5, count)
    ]


def disturbance(centre: Vector, mm: float, degrees: float, random: np.random.Generator) -> Affine:
    """A turn about `centre` and a shift, of just these sizes and in random directions."""
    axis, heading = (each / np.linalg.norm(each) for each in random.normal(size=(2, 3)))
    turn = Rotation.from_rotvec(axis * degrees, degrees=True).as_matrix()
    return affine_from(list(turn.T), centre - turn @ centre + mm * heading)
