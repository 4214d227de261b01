"""Synthetic heads, limbs and test objects, in which the locator must find nothing.

Labelled abdomens alone would teach it that any large, even region is the organ.
"""

from collections.abc import Sequence

import numpy as np
import torch

from inference.segmentation.intensity import Window
from inference.segmentation.training.appearance import gaussian_noise

BONE_HU, FAT_HU, AIR_HU = 700, -100, -1000


def decoy(
    size: Sequence[int], step_mm: float, window: Window, random: np.random.Generator
) -> torch.Tensor:
    hu = torch.full(tuple(size), float(AIR_HU))
    axes_mm = [(torch.arange(side) - side / 2) * step_mm for side in size]
    z, y, x = torch.meshgrid(*axes_mm, indexing="ij")
    lumps_mm = random.uniform(0, 4) * gaussian_noise(hu, random, 12)
    centre = random.normal(0, (45, 15, 15))

    def paint(
        radii_mm: Sequence[float], value: float, grow_mm: float = 0, right_mm: float = 0
    ) -> None:
        offsets = z - centre[0], y - centre[1], x - centre[2] - right_mm
        squares = torch.stack([(o / r) ** 2 for o, r in zip(offsets, radii_mm, strict=True)])
        outside_mm = (squares.sum(dim=0).sqrt() - 1) * min(radii_mm) + lumps_mm - grow_mm
        hu.clamp_(*window).lerp_(
            torch.tensor(np.clip(value, *window), dtype=hu.dtype),
            (0.5 - outside_mm / step_mm).clamp(0, 1),
        )

    kind = random.random()
    if kind < 0.55:
        brain = random.uniform((55, 70, 55), (80, 95, 78)).tolist()
        skull_mm = random.uniform(3, 10)
        paint(brain, random.uniform(-60, 50), skull_mm + random.uniform(0, 10))
        paint(brain, BONE_HU, skull_mm)
        paint(brain, random.uniform(22, 50))
        paint(random.uniform(5, (18, 40, 18)).tolist(), random.uniform(0, 20))
    elif kind < 0.85:
        width_mm = random.uniform(40, 85)
        for right_mm in (-width_mm - 12, width_mm + 12) if random.random() < 0.7 else (0,):
            muscle = [random.uniform(250, 600), width_mm * random.uniform(0.9, 1.2), width_mm]
            paint(muscle, FAT_HU, 10, right_mm)
            paint(muscle, random.uniform(35, 75), 0, right_mm)
            paint([2000, 15, 14], BONE_HU, 0, right_mm + random.normal(0, 10))
    else:
        paint(random.uniform(50, (400, 130, 160)).tolist(), random.uniform(0, 130))
    mottle_hu = random.uniform(0, 7) * gaussian_noise(hu, random, random.uniform(1.5, 4))
    return (hu + mottle_hu * (hu > window[0]) - window[0]) / (window[1] - window[0])
