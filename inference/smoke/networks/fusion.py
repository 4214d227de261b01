"""Selective kernel fusion, which DehazeFormer and Dehamer both use."""

from collections.abc import Sequence

import torch
from torch import nn


class SelectiveFusion(nn.Module):
    """A mean of several branches, with weights per channel chosen from their sum."""

    def __init__(self, width: int, branches: int, activation: nn.Module) -> None:
        super().__init__()
        hidden = max(width // 8, 4)
        self.choose = nn.Sequential(
            nn.Linear(width, hidden, bias=False),
            activation,
            nn.Linear(hidden, branches * width, bias=False),
        )

    def forward(self, branches: Sequence[torch.Tensor]) -> torch.Tensor:
        stacked = torch.stack(list(branches), 1)
        logits: torch.Tensor = self.choose(stacked.sum(1).mean((2, 3)))
        return (stacked * logits.view(*stacked.shape[:3], 1, 1).softmax(1)).sum(1)
