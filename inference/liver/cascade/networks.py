"""DRIU (Maninis et al., 2016) twice over, and the detector's ResNet-50."""

import torch
from torch import nn
from torch.nn import functional

from inference.networks import resnet, vgg
from inference.networks.pretrained import pretrained

SLICES, SIDE_CHANNELS = 3, 16


class Driu(nn.Module):
    """The thesis's sections 3.2.1 and 3.2.4: three slices in as colours, and three slices out."""

    def __init__(self, narrowing: int) -> None:
        super().__init__()
        self.backbone = vgg.Vgg(narrowing=narrowing)
        self.sides = nn.ModuleList(
            nn.Conv2d(width, SIDE_CHANNELS, 3, padding=1) for width in self.backbone.widths
        )
        # Each side gives its own answer, and its share of the fused one. Both are linear, so
        # enlarging them is the same as enlarging the side's features first, and cheaper.
        self.heads = nn.ModuleList(nn.Conv2d(SIDE_CHANNELS, 2 * SLICES, 1) for _ in self.sides)

    def forward(self, slices: torch.Tensor) -> torch.Tensor:
        """Logits: the fused output, then each stage's side output, along a new first axis."""
        height, width = slices.shape[2:]
        stages = self.backbone(slices.contiguous(memory_format=torch.channels_last))
        outputs = [
            functional.interpolate(head(side(features)).float(), None, 2**level, "bilinear")
            for level, (features, side, head) in enumerate(
                zip(stages, self.sides, self.heads, strict=True)
            )
        ]
        own, shares = torch.stack([each[..., :height, :width] for each in outputs]).chunk(2, dim=2)
        return torch.cat([shares.sum(0, keepdim=True), own])


class Detector(nn.Module):
    """Section 3.2.7: one neuron in place of ImageNet's classes."""

    def __init__(self, narrowing: int) -> None:
        super().__init__()
        self.backbone = resnet.resnet50(narrowing)
        self.neuron = nn.Linear(4 * (512 // narrowing), 1)

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        windows = windows.contiguous(memory_format=torch.channels_last)
        logits: torch.Tensor = self.neuron(resnet.feature_map(self.backbone, windows).mean((2, 3)))
        return logits[:, 0].float()


class Networks(nn.Module):
    def __init__(self, narrowing: int) -> None:
        super().__init__()
        self.liver, self.lesion = Driu(narrowing), Driu(narrowing)
        self.detector = Detector(narrowing)


def untrained(narrowing: int) -> Networks:
    """With ImageNet's weights if they fit."""
    networks = Networks(narrowing)
    for driu in networks.liver, networks.lesion:
        for head in driu.heads.parameters():
            nn.init.zeros_(head)
        if narrowing == 1:
            pretrained(driu.backbone, vgg.IMAGENET_WEIGHTS)
        else:
            # By torch's default, a signal would fade away over thirteen layers.
            for kernel in (each for each in driu.backbone.parameters() if each.ndim > 1):
                nn.init.kaiming_normal_(kernel)
    if narrowing == 1:
        pretrained(networks.detector.backbone, resnet.IMAGENET_WEIGHTS)
    return networks
