"""The thesis's balanced cross-entropy."""

from collections.abc import Iterable

import torch
from torch.nn import functional


def positive_share(volumes: Iterable[tuple[torch.Tensor, torch.Tensor]]) -> float:
    """w₊ of the thesis's equation 3.5, from masks of the class and of the pixels that count."""
    by_slice = [torch.stack([truth & counted, counted]).sum((2, 3)) for truth, counted in volumes]
    positives, totals = torch.cat(by_slice, dim=1).double()
    positive = positives.sum() / totals[positives > 0].sum()
    negative = (totals - positives).sum() / totals.sum()
    return float(positive / (negative + positive))


def balanced_cross_entropy(
    logits: torch.Tensor, truth: torch.Tensor, counted: torch.Tensor, w: float
) -> torch.Tensor:
    """The thesis's equation 3.4, as a mean over the pixels that count (its section 3.2.6)."""
    positive, negative = functional.logsigmoid(logits), functional.logsigmoid(-logits)
    losses = -(1 - w) * truth * positive - w * (1 - truth) * negative
    return (losses * counted).sum() / counted.expand_as(losses).sum().clamp(min=1)
