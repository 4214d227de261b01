"""MobileNetV3-Large (Howard et al., 2019), without its classifier."""

import torch
from torch import nn
from torch.nn import functional

from inference.networks.tensors import imagenet_scaled

IMAGENET_WEIGHTS = "timm/mobilenetv3_large_100.ra_in1k"
# Each block's kernel, hidden and output channels, and squeezed channels if it has a gate.
STAGES = [
    [(3, 16, 16, 0)],
    [(3, 64, 24, 0), (3, 72, 24, 0)],
    [(5, 72, 40, 24), (5, 120, 40, 32), (5, 120, 40, 32)],
    [(3, 240, 80, 0), (3, 200, 80, 0), (3, 184, 80, 0), (3, 184, 80, 0)],
    [(3, 480, 112, 120), (3, 672, 112, 168)],
    [(5, 672, 160, 168), (5, 960, 160, 240), (5, 960, 160, 240)],
]
STRIDES = 1, 2, 2, 2, 1, 2
CHANNELS = 16, 24, 40, 80, 112, 160, 960


def _conv(
    inputs: int, outputs: int, kernel: int = 1, stride: int = 1, groups: int = 1
) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)


class _Gate(nn.Module):
    def __init__(self, channels: int, squeezed: int) -> None:
        super().__init__()
        self.conv_reduce = nn.Conv2d(channels, squeezed, 1)
        self.conv_expand = nn.Conv2d(squeezed, channels, 1)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        squeezed = self.conv_reduce(features.mean((2, 3), keepdim=True)).relu()
        return features * functional.hardsigmoid(self.conv_expand(squeezed))


class _Block(nn.Sequential):
    def __init__(self, inputs: int, shape: tuple[int, ...], stride: int, hard: bool) -> None:
        super().__init__()
        kernel, hidden, outputs, squeezed = shape
        expands = hidden != inputs
        convolutions = {"conv_pw": _conv(inputs, hidden)} if expands else {}
        convolutions["conv_dw"] = _conv(hidden, hidden, kernel, stride, hidden)
        convolutions["conv_pwl" if expands else "conv_pw"] = _conv(hidden, outputs)
        for number, (name, convolution) in enumerate(convolutions.items(), start=1):
            self.add_module(name, convolution)
            self.add_module(f"bn{number}", nn.BatchNorm2d(convolution.out_channels))
            if number < len(convolutions):
                self.add_module(f"act{number}", nn.Hardswish() if hard else nn.ReLU(inplace=True))
            if name == "conv_dw" and squeezed:
                self.add_module("se", _Gate(hidden, squeezed))
        self.residual = stride == 1 and inputs == outputs

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        changed: torch.Tensor = super().forward(features)  # type: ignore[no-untyped-call]
        return features + changed if self.residual else changed


class MobileNet(nn.Module):
    """Gives the features after each of its first `stages`, of seven."""

    def __init__(self, stages: int = len(CHANNELS)) -> None:
        super().__init__()
        self.conv_stem, self.bn1 = _conv(3, 16, 3, 2), nn.BatchNorm2d(16)
        blocks, inputs = [], 16
        for number, (shapes, stride) in enumerate(zip(STAGES, STRIDES, strict=True)):
            blocks.append(nn.Sequential())
            for at, shape in enumerate(shapes):
                blocks[-1].append(_Block(inputs, shape, 1 if at else stride, hard=number > 2))
                inputs = shape[2]
        last = nn.Sequential()
        last.conv, last.bn1, last.act = _conv(inputs, 960), nn.BatchNorm2d(960), nn.Hardswish()
        self.blocks = nn.ModuleList([*blocks, nn.Sequential(last)][:stages])

    def forward(self, batch: torch.Tensor) -> list[torch.Tensor]:
        features = [functional.hardswish(self.bn1(self.conv_stem(imagenet_scaled(batch))))]
        for stage in self.blocks:
            features.append(stage(features[-1]))
        return features[1:]
