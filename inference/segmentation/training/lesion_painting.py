"""Paint synthetic lesions into a patch, since few patients cannot show every kind."""

import numpy as np
import torch

from inference.segmentation.intensity import Window
from inference.segmentation.plan import Plan
from inference.segmentation.training.appearance import gaussian_noise
from inference.volumes.geometry import Box, grown

RADIUS_MM = (3, 32)
BRIGHT_SHARE = 0.15


def paint_lesions(
    image: torch.Tensor,
    truth: torch.Tensor,
    median: float,
    plan: Plan,
    window: Window,
    random: np.random.Generator,
) -> tuple[torch.Tensor, torch.Tensor]:
    """Add a few lesions of one kind, as metastases come, inside the target."""
    places = (truth[0] > 0.99).nonzero().cpu().numpy()
    if not len(places):
        return image, truth
    image, truth = image.clone(), truth.clone()
    hu = 1 / (window[1] - window[0])
    bright = random.random() < BRIGHT_SHARE and median < 0.75
    contrast = (random.uniform(25, 60) if bright else -random.uniform(18, 75)) * hu
    # A lesion is seldom darker than water, whatever the organ around it.
    contrast = max(contrast, min(-window[0] * hu - median, -18 * hu))
    spacing_mm = np.array(plan.fine_mm[::-1])
    for centre in random.choice(places, random.integers(1, 5)):
        radius_mm = RADIUS_MM[0] * (RADIUS_MM[1] / RADIUS_MM[0]) ** random.random() ** 1.5
        radii = radius_mm * np.exp(random.normal(0, 0.15, 3)) / spacing_mm
        box = grown(tuple(slice(at, at + 1) for at in centre), 1.6 * radii + 1, image.shape)
        tissue, masks = image[box], truth[(slice(None), *box)]
        lumps = random.uniform(0.03, 0.18) * gaussian_noise(tissue, random, 0.6 * radii[2])
        depth_mm = radius_mm * (1 - _distance(box, centre, radii).to(image.device) + lumps)
        shade = torch.sigmoid(depth_mm / random.uniform(0.4, 1 + radius_mm / 20)) * masks[0]
        core = torch.sigmoid(4 * depth_mm / radius_mm - 2) * random.uniform(-30, 8) * hu
        mottle = random.uniform(0, 12) * hu * gaussian_noise(tissue, random, random.uniform(2, 5))
        # Keeps the scan's own grain, but not the vessels that ran here.
        grain = (tissue - median).clamp(-20 * hu, 15 * hu)
        tissue.lerp_(median + contrast + grain + mottle + core * (radius_mm > 8), shade)
        share = (depth_mm / spacing_mm[2] + 0.5).clamp(0, 1) * masks[0]
        masks[1:] *= 1 - share
        masks[plan.structures.index("lesion")].add_(share).clamp_(max=1)
    return image.clamp(0, 1), truth


def _distance(box: Box, centre: np.ndarray, radii: np.ndarray) -> torch.Tensor:
    """From `centre`, in units of an ellipsoid's radii."""
    offsets = zip(np.ogrid[box], centre, radii, strict=True)
    squares = sum(((index - at) / radius) ** 2 for index, at, radius in offsets)
    return torch.from_numpy(np.sqrt(squares)).float()
