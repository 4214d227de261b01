"""VGG-16's convolutions (Simonyan and Zisserman, 2015)."""

import torch
from torch import nn

from inference.networks.tensors import imagenet_scaled

IMAGENET_WEIGHTS = "timm/vgg16.tv_in1k"
STAGES = (64, 2), (128, 2), (256, 3), (512, 3), (512, 3)


class Vgg(nn.Module):
    """Gives the features at the end of each of its first `stages`."""

    def __init__(self, stages: int = len(STAGES), narrowing: int = 1) -> None:
        super().__init__()
        self.features, inputs = nn.Sequential(), 3
        self.ends = []
        self.widths = [width // narrowing for width, _ in STAGES[:stages]]
        for number, (width, (_, depth)) in enumerate(zip(self.widths, STAGES, strict=False)):
            if number:
                self.features.append(nn.MaxPool2d(2, ceil_mode=True))
            for _ in range(depth):
                self.features.append(nn.Conv2d(inputs, width, 3, padding=1))
                self.features.append(nn.ReLU(inplace=True))
                inputs = width
            self.ends.append(len(self.features) - 1)

    def forward(self, batch: torch.Tensor) -> list[torch.Tensor]:
        features, kept = imagenet_scaled(batch), []
        for at, layer in enumerate(self.features):
            features = layer(features)
            if at in self.ends:
                kept.append(features)
        return kept
