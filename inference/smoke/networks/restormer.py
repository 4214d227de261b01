"""Restormer (Zamir et al., 2022), from MONAI's blocks."""

import torch
from monai.networks.nets import restormer
from torch import nn

from inference.networks.tensors import padded


class Restormer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = restormer.Restormer(num_blocks=(4, 6, 6, 8), heads=(1, 2, 4, 8))

    def forward(self, smoky: torch.Tensor) -> torch.Tensor:
        """The paper adds the input to the result. MONAI leaves that out."""
        change: torch.Tensor = self.body(padded(smoky, 8, least=16).contiguous())
        return smoky + change[..., : smoky.shape[2], : smoky.shape[3]]
