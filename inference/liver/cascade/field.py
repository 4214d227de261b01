"""The fully connected conditional random field of the thesis's section 3.2.8.

Every voxel hears from every other, in time linear in their number. In space a Gaussian kernel is a
product of three small matrices of low rank. In intensity it is a short sum of products.
"""

import math
from collections.abc import Callable

import torch

from inference.liver.cascade.plan import Kernels
from inference.segmentation.resampling import Axes

ITERATIONS = 5
SMALLEST_EIGENVALUE = 1e-4
LEVEL_STEP, LEVEL_REACH = 0.8, 1.8
"""In σ_int. These keep the intensity kernel within 0.2% of its peak."""

Filter = Callable[[torch.Tensor], torch.Tensor]


def refined(
    logits: torch.Tensor,
    image: torch.Tensor,
    axes: Axes,
    kernels: Kernels,
    iterations: int = ITERATIONS,
) -> torch.Tensor:
    """Lower the energy of the thesis's equation 3.1 by mean field (Krähenbühl and Koltun, 2011).

    With two labels, the unary potentials of equation 3.2 differ by the logit. By equation 3.3,
    each other voxel then adds its kernel, times how far it leans to this label.
    """
    pull, beliefs = pairwise(image, axes, kernels), logits
    for _ in range(iterations):
        beliefs = logits + pull(torch.tanh(beliefs / 2))
    return beliefs


def pairwise(image: torch.Tensor, axes: Axes, kernels: Kernels) -> Filter:
    """For each voxel, the sum of all others' values, weighed by the bracket of equation 3.3."""
    w_pos, w_bil = kernels.weights(math.prod(axis.step_mm for axis in axes))
    near = _gaussian(axes, kernels.sigma_pos_mm, image.device)
    far = _gaussian(axes, kernels.sigma_bil_mm, image.device)
    # exp(-(a - b)² / 2) = √(2 / π) ∫ exp(-(a - l)²) exp(-(b - l)²) dl, here as a sum over levels.
    scaled, share = image / kernels.sigma_int, LEVEL_STEP * math.sqrt(2 / math.pi)
    low, high = scaled.min().item() - LEVEL_REACH, scaled.max().item() + LEVEL_REACH
    levels = torch.arange(low, high + LEVEL_STEP, LEVEL_STEP).tolist()

    def pull(values: torch.Tensor) -> torch.Tensor:
        total = w_pos * near(values) - (w_pos + w_bil) * values
        for level in levels:
            # Clamped, as a CPU is slow on numbers that all but vanish.
            likeness = (scaled - level).square_().clamp_(max=30).neg_().exp_()
            total.addcmul_(likeness, far(likeness * values), value=w_bil * share)
        return total

    return pull


def _gaussian(axes: Axes, sigma_mm: float, device: torch.device) -> Filter:
    factors = []
    for axis in axes:
        apart = (axis.positions_mm[:, None] - axis.positions_mm) / sigma_mm
        sizes, vectors = torch.linalg.eigh(torch.exp(-(apart**2) / 2))
        kept = sizes > SMALLEST_EIGENVALUE * sizes.max()
        factors.append((vectors[:, kept] * sizes[kept].sqrt()).float().to(device))
    z, y, x = factors

    def blurred(values: torch.Tensor) -> torch.Tensor:
        small = y.T @ (values @ x)
        small = (z @ (z.T @ small.flatten(1))).view_as(small)
        result: torch.Tensor = (y @ small) @ x.T
        return result

    return blurred
