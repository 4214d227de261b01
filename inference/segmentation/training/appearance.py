"""Make a patch look as if it came from another contrast phase, scanner or protocol."""

import numpy as np
import torch
from torch.nn import functional

from inference.segmentation.intensity import Window

UNENHANCED_HU = 40
"""Soft tissue without contrast. What lies above it is mostly iodine."""


def gaussian_noise(
    like: torch.Tensor, random: np.random.Generator, grain: float = 1
) -> torch.Tensor:
    """Noise of about unit spread, in blobs of `grain` voxels."""
    shape = [max(round(side / grain), 2) for side in like.shape]
    noise = torch.from_numpy(random.standard_normal(shape, np.float32)).to(like.device)
    if grain == 1:
        return noise
    return 1.7 * functional.interpolate(noise[None, None], like.shape, mode="trilinear")[0, 0]


def change_phase(
    image: torch.Tensor,
    target: torch.Tensor,
    median: float,
    window: Window,
    random: np.random.Generator,
) -> tuple[torch.Tensor, float, bool]:
    """The CT with less iodine or a fatty organ; its new median; whether vessels still show."""
    hu = 1 / (window[1] - window[0])
    base = (UNENHANCED_HU - window[0]) * hu
    draw = random.random()
    if draw < 0.2 and median > base:
        # Earlier phases, or none. Saturated voxels outside the organ are bone or artery and stay.
        left = random.uniform(0.15, 0.7)
        faded = image - (1 - left) * (image - base).relu()
        stays = ((image - 0.92) / 0.06).clamp(0, 1) * (1 - target)
        image, median = faded.lerp(image, stays), base + left * (median - base)
        if unenhanced := left < 0.35:
            # Without contrast, blood is darker than liver.
            image = image - target * 1.8 * (image - median).relu()
        return image, median, not unenhanced
    if draw < 0.3:
        shift = random.uniform(-50, 20) * hu
        return image + shift * target, median + shift, True
    if draw < 0.55:
        # The same vessels with more or less iodine in them, which must not change their width.
        brighter = (image - median - 10 * hu).relu()
        return image + target * brighter * random.uniform(-0.45, 0.8), median, True
    return image, median, True


def change_scanner(
    image: torch.Tensor, median: float, random: np.random.Generator, noise: float
) -> tuple[torch.Tensor, float]:
    """The image with other contrast, shadows, slices and noise up to `noise`; its new median."""
    gain, gamma = np.exp(random.normal(0, (0.12, 0.12))).tolist()
    median = gain * max(median, 0) ** gamma
    image = gain * image.clamp(min=0) ** gamma
    if random.random() < 0.2:
        image = image - _shadow(image, random) * (10 * image).clamp(max=1)
    if random.random() < 0.2:
        thick = (round(len(image) / random.uniform(1.3, 2.4)), *image.shape[1:])
        slices = functional.interpolate(image[None, None], thick, mode="area")
        image = functional.interpolate(slices, image.shape, mode="trilinear")[0, 0]
    if random.random() < 0.5:
        # Clipping hides the noise of whatever lies far below the window.
        spread = random.uniform(0, noise) * (10 * image).clamp(max=1)
        image = image + spread * gaussian_noise(image, random, random.choice([1, 1, 1.5]))
    return image.clamp(0, 1), min(median, 1)


def _shadow(like: torch.Tensor, random: np.random.Generator) -> torch.Tensor:
    """The dark band that arms at the sides cast across the body. It is no lesion."""
    y, x = np.indices(like.shape[1:])
    across = y + random.normal(0, 0.1) * x - random.uniform(0, like.shape[1])
    streaks = 1 + 0.25 * np.sin(across * random.uniform(0.5, 1.5))
    band = random.uniform(0.06, 0.24) * np.exp(-((across / random.uniform(10, 32)) ** 2)) * streaks
    return torch.from_numpy(band).to(like)


def short_scan(like: torch.Tensor, random: np.random.Generator) -> torch.Tensor:
    """A mask of the slices that a scan with a shorter field of view would hold."""
    kept = torch.ones_like(like[:, :1, :1])
    draw, (below, above) = random.random(), random.integers(1, round(len(like) * 0.55), 2)
    if draw < 0.7:
        kept[:below] = 0
    if draw > 0.3:
        kept[max(len(like) - above, below + 6) :] = 0
    return kept
