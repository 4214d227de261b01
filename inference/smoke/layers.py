"""Smoke as the endoscope sees it against black: LSD3K's I_smoke (equation 1)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from inference.frames.images import Picture, read_image, square
from inference.models.device import best_device
from inference.smoke.plume import Plume, sampled
from inference.sources import Source

RAYS, SAMPLES = 96, 28
DEPTH_PER_GRADE = 0.14
"""The mean optical depth. It is set so that grades 1 to 6 give LSD3K's input PSNR."""

FIRST_STEP, LIFE_STEPS = 22, 50
TOP_GRADE = 6


@dataclass(frozen=True, eq=False)
class Layer:
    light: Picture
    opacity: NDArray[np.float32]
    """The share of the scene's light that the smoke stops."""


@dataclass(frozen=True, eq=False)
class Shot:
    """A random view of a plume: the equation's position and intensity."""

    places: torch.Tensor
    colour: NDArray[np.float64]
    haze: float
    """The share of the smoke that has already spread evenly."""

    @classmethod
    def drawn(cls, random: np.random.Generator, device: torch.device) -> Self:
        across = np.linspace(-1, 1, RAYS) * random.uniform(0.3, 0.5)
        depth, down, right = np.meshgrid(
            np.linspace(0.5, 2.3, SAMPLES), across, across, indexing="ij"
        )
        points = np.stack([right * depth, down * depth, depth - 1.4])
        points[:2] += random.uniform(-0.3, 0.3, (2, 1, 1, 1))
        turned = np.tensordot(Rotation.random(rng=random).as_matrix(), points, 1)
        colour = random.uniform(0.55, 0.95) * random.uniform((0.9, 0.93, 0.97), 1)
        places = torch.tensor(turned, dtype=torch.float32, device=device)
        return cls(places, colour, random.uniform(0.1, 0.5))

    def rendered(self, density: torch.Tensor, grade: int, side: int) -> Layer:
        """Front to back, by a lamp at the lens whose light dims with distance."""
        # The root stands for the lens's blur of the thin, dense core.
        along = sampled(density, self.places)[0].sqrt()
        along = (1 - self.haze) * along / along.mean().clamp(min=1e-6) + self.haze
        depths = along * (grade * DEPTH_PER_GRADE / SAMPLES)
        clear_before = (depths - depths.cumsum(0)).exp()
        lamp = torch.linspace(1, 0.5, SAMPLES, device=depths.device)[:, None, None]
        scattered = (lamp * clear_before * -(-depths).expm1()).sum(0)
        small = torch.stack([scattered, -(-depths.sum(0)).expm1()]).cpu().numpy()
        glow, opacity = (
            cv2.resize(each, (side, side), interpolation=cv2.INTER_CUBIC) for each in small
        )
        channels = [cv2.convertScaleAbs(glow, alpha=255 * share) for share in self.colour]
        return Layer(np.asarray(cv2.merge(channels), np.uint8), opacity.clip(0, 1))


def simulated(
    grades: Sequence[int], length: int, side: int, random: np.random.Generator
) -> Iterator[Layer]:
    """`length` consecutive layers for each grade. A plume serves many, each from a new side."""
    device = best_device()
    per_plume = max(LIFE_STEPS // length, 1)
    for first in range(0, len(grades), per_plume):
        plume, own = Plume(random, device), grades[first : first + per_plume]
        for _ in range(FIRST_STEP):
            plume.advance()
        for grade in own:
            shot = Shot.drawn(random, device)
            for _ in range(min(per_plume // len(own), 8) - 1):
                plume.advance()
            for _ in range(length):
                plume.advance()
                yield shot.rendered(plume.density, grade, side)


def supplied(
    files: Sequence[Source],
    grades: Sequence[int],
    length: int,
    side: int,
    random: np.random.Generator,
) -> Iterator[Layer]:
    """Renderings on black or with alpha, such as Blender's. The top grade is their own opacity."""
    for grade in grades:
        first, turns = random.integers(len(files)), int(random.integers(4))
        for at in range(first, first + length):
            source = files[at % len(files)]
            picture = np.rot90(square(read_image(source.path, source.name), side), turns)
            light = np.rint(picture * (grade / TOP_GRADE)).astype(np.uint8)
            yield Layer(light, light.max(axis=2) / np.float32(255))
