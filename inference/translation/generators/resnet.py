"""CycleGAN's generator (Zhu et al., 2017), with tempCycleGAN's eight residual blocks."""

import torch
from torch import nn

from inference.networks.tensors import padded

BLOCKS = 8


def _normalised(layer: nn.Conv2d | nn.ConvTranspose2d) -> list[nn.Module]:
    return [layer, nn.GroupNorm(layer.out_channels, layer.out_channels), nn.ReLU()]


def _reflecting(inputs: int, outputs: int, size: int) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, size, padding=size // 2, padding_mode="reflect")


class _Block(nn.Sequential):
    def __init__(self, width: int) -> None:
        first, second = (_normalised(_reflecting(width, width, 3)) for _ in range(2))
        super().__init__(*first, *second[:-1])

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return torch.add(features, super().forward(features))  # type: ignore[no-untyped-call]


class ResNetGenerator(nn.Sequential):
    def __init__(self, channels: int, width: int) -> None:
        super().__init__(
            *_normalised(_reflecting(channels, width, 7)),
            *_normalised(nn.Conv2d(width, 2 * width, 3, 2, 1)),
            *_normalised(nn.Conv2d(2 * width, 4 * width, 3, 2, 1)),
            *(_Block(4 * width) for _ in range(BLOCKS)),
            *_normalised(nn.ConvTranspose2d(4 * width, 2 * width, 3, 2, 1, 1)),
            *_normalised(nn.ConvTranspose2d(2 * width, width, 3, 2, 1, 1)),
            _reflecting(width, channels, 7),
            nn.Tanh(),
        )

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        result: torch.Tensor = super().forward(2 * padded(frames, 4) - 1)  # type: ignore[no-untyped-call]
        return (result[..., : frames.shape[2], : frames.shape[3]] + 1) / 2
