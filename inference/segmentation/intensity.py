"""What the networks see of a scan's values. Training and inference share it."""

import numpy as np
import torch

from inference.segmentation.plan import Plan
from inference.volumes.volume import Volume

Window = tuple[float, float]


def window_for(volume: Volume, plan: Plan) -> Window:
    """The values that become 0 and 1."""
    if plan.window_hu:
        return plan.window_hu
    low, high = np.percentile(volume.voxels[::2, ::2, ::2], [0.5, 99.5])
    return float(low), float(max(high, low + 1e-6))


def locator_input(image: torch.Tensor) -> torch.Tensor:
    """Padding with zeros then looks like the air around the body."""
    return 2 * image[None]


def refiner_input(image: torch.Tensor, target_median: float) -> torch.Tensor:
    """The image, and its contrast to the organ: a lesion is dark only relative to its liver."""
    return torch.stack([2 * image, torch.tanh(4 * (image - target_median)) * 1.5])
