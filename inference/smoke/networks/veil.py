"""Viscera's desmoker. Smoke is smooth, so it is found in a small copy and lifted at full size."""

import torch
from torch import nn

from inference.frames.images import scaled_size
from inference.networks.light_unet import LightUNet, blank_head
from inference.networks.tensors import rescaled, upsampled

GUIDE_SIDE = 112
WIDTHS = 32, 48, 80, 112


class VeilNet(nn.Module):
    """Per pixel it gives one gain for all three colours and a veil to subtract. It can invent no
    detail, and a shared gain cannot turn blood another colour."""

    def __init__(self) -> None:
        super().__init__()
        self.body = LightUNet(4, WIDTHS, stride=2, whole_view=True)
        self.head = blank_head(WIDTHS[0], 4)
        self.detector = nn.Linear(WIDTHS[-1], 1)

    def veil(self, guide: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The gain and offsets at low resolution, and the logit that there is any smoke."""
        darkest = guide.amin(1, keepdim=True)
        features, overall = self.body(4 * torch.cat([guide - 0.4, darkest - 0.25], 1))
        return 0.25 * self.head(features).float(), self.detector(overall).float()[:, 0]

    def lifted(self, smoky: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        field, logit = self.veil(
            rescaled(smoky, scaled_size(smoky.shape[2], smoky.shape[3], GUIDE_SIDE))
        )
        return lift(smoky, field), logit

    def forward(self, smoky: torch.Tensor) -> torch.Tensor:
        return self.lifted(smoky)[0]


def lift(smoky: torch.Tensor, field: torch.Tensor) -> torch.Tensor:
    smoky, size = smoky.contiguous(), smoky.shape[2:]
    return upsampled(-field[:, 1:], size).addcmul_(smoky, upsampled(1 + field[:, :1], size))
