"""The virtual-to-real paper's four U-Nets (section 2.3.2). It gives no widths; these are ours."""

import torch
from torch import nn
from torch.nn import functional

from inference.networks.tensors import padded


def _normalised(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1), nn.GroupNorm(outputs, outputs), nn.LeakyReLU(0.2)
    )


class _ResidualUnit(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.body = nn.Sequential(
            _normalised(inputs, outputs, stride), _normalised(outputs, outputs)
        )
        self.shortcut, self.stride = nn.Conv2d(inputs, outputs, 1), stride

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        # With AVX-512, oneDNN 3.12 corrupts the heap when it trains a narrow, strided 1×1.
        sampled = features[..., :: self.stride, :: self.stride]
        return torch.add(self.body(features), self.shortcut(sampled))


class UNetGenerator(nn.Module):
    """`depth` layers down and as many up, each with instance normalisation."""

    def __init__(self, channels: int, width: int, depth: int, residual: bool) -> None:
        super().__init__()
        layer = _ResidualUnit if residual else _normalised
        widths = [channels, *(width * min(2**level, 8) for level in range(depth))]
        self.down = nn.ModuleList(layer(widths[at], widths[at + 1], 2) for at in range(depth))
        self.up = nn.ModuleList(
            layer(widths[at + 1] * (1 if at == depth - 1 else 2), widths[at])
            for at in range(1, depth)
        )
        self.out = nn.Conv2d(2 * width, channels, 3, padding=1)

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        multiple = 2 ** len(self.down)
        skips = [2 * padded(frames, multiple, least=2 * multiple) - 1]
        for down in self.down:
            skips.append(down(skips[-1]))
        features = skips.pop()
        for up in reversed(self.up):
            features = torch.cat(
                [up(functional.interpolate(features, scale_factor=2)), skips.pop()], 1
            )
        result = torch.tanh(self.out(functional.interpolate(features, scale_factor=2)))
        return (result[..., : frames.shape[2], : frames.shape[3]] + 1) / 2
