"""A U-Net for a small copy of the frame. Its result steers the full-size pixels."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import nn
from torch.nn import functional

from inference.networks.tensors import padded


class _Residual(nn.Conv2d):
    def __init__(self, width: int) -> None:
        super().__init__(width, width, 3, padding=1)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return features + functional.leaky_relu_(super().forward(features), 0.2)


class LightUNet(nn.Module):
    """Features at one `stride`th of the input's size, and the mean of the deepest.

    It has no normalisation, so a pixel's result does not jump when something enters the far side
    of the frame. With `whole_view`, it is told the deepest features' mean on purpose.
    """

    def __init__(self, inputs: int, widths: Sequence[int], stride: int, whole_view: bool) -> None:
        super().__init__()
        self.stride, self.multiple = stride, stride * 2 ** (len(widths) - 1)
        self.stem = nn.Sequential(
            nn.Conv2d(inputs, widths[0], stride + 2, stride, 1), nn.LeakyReLU(0.2, inplace=True)
        )
        self.down = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(narrow, wide, 3, 2, 1), nn.LeakyReLU(0.2, inplace=True), _Residual(wide)
            )
            for narrow, wide in pairwise(widths)
        )
        self.context = nn.Linear(widths[-1], widths[-1]) if whole_view else None
        self.bottom = _Residual(widths[-1])
        self.up = nn.ModuleList(nn.Conv2d(wide, narrow, 1) for narrow, wide in pairwise(widths))
        self.merge = nn.ModuleList(_Residual(narrow) for narrow in widths[:-1])

    def forward(self, batch: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        height, width = (-(-side // self.stride) for side in batch.shape[2:])
        features, skips = self.stem(padded(batch, self.multiple)), []
        for down in self.down:
            skips.append(features)
            features = down(features)
        if self.context:
            features = features + self.context(features.mean((2, 3)))[..., None, None]
        features = deepest = self.bottom(features)
        for up, merge in zip(reversed(self.up), reversed(self.merge), strict=True):
            enlarged = functional.interpolate(up(features), scale_factor=2, mode="bilinear")
            features = merge(enlarged + skips.pop())
        return features[..., :height, :width], deepest.mean((2, 3))


def blank_head(inputs: int, outputs: int, kernel: int = 1) -> nn.Conv2d:
    """Starts at zero, so that a new network leaves frames as they are."""
    head = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2)
    for weights in head.parameters():
        nn.init.zeros_(weights)
    return head
