"""Dice plus cross-entropy, over the voxels whose truth is known."""

import torch
from torch.nn import functional

VOXELS = (2, 3, 4)
SMOOTHING = 10


def cross_entropy(logits: torch.Tensor, truth: torch.Tensor, known: torch.Tensor) -> torch.Tensor:
    """One value per channel."""
    errors = functional.binary_cross_entropy_with_logits(logits, truth, known, reduction="none")
    return errors.sum((0, *VOXELS)) / known.sum((0, *VOXELS)).clamp(min=1000)


def dice_loss(logits: torch.Tensor, truth: torch.Tensor, known: torch.Tensor) -> torch.Tensor:
    """One value per channel.

    Half is Dice over the batch, which punishes false finds in empty patches. Half is the mean
    over patches that hold the structure, so that a small lesion counts as much as a large one.
    """
    found, truth = logits.sigmoid() * known, truth * known
    overlap, present = 2 * (found * truth).sum(VOXELS), truth.sum(VOXELS)
    total = found.sum(VOXELS) + present
    pooled = 1 - (overlap.sum(0) + SMOOTHING) / (total.sum(0) + SMOOTHING)
    holds = present > SMOOTHING / 2
    each = (1 - (overlap + SMOOTHING) / (total + SMOOTHING)) * holds
    return (pooled * holds.any(0) + each.sum(0) / holds.sum(0).clamp(min=1)) / 2
