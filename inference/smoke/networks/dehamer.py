"""Dehamer (Guo et al., 2022): a Swin transformer modulates a convolutional U-Net.

Of LSD3K's 132.45 million parameters, 103.00 million are in layers that the authors' code builds and
never runs. Only the others are here.
"""

import math
from itertools import pairwise

import torch
from monai.networks.nets.swin_unetr import BasicLayer, PatchMergingV2
from torch import nn
from torch.nn import functional

from inference.networks.tensors import padded
from inference.smoke.dark_channel import dark_channel
from inference.smoke.networks.multiscale import MultiScaleBlock

TOKEN_WIDTHS, WIDTHS = (96, 192, 384), (64, 128, 256)


def _convs(*widths: int) -> nn.Sequential:
    return nn.Sequential(
        *(
            layer
            for pair in pairwise(widths)
            for layer in (nn.Conv2d(*pair, 3, padding=1), nn.ReLU(inplace=True))
        )
    )


class _Encoding(nn.Module):
    """Two convolutions and a halving, then pyramid pooling, which doubles the channels."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.convs = _convs(inputs, width, width)
        self.pyramid = nn.ModuleList(
            nn.Sequential(
                nn.AdaptiveAvgPool2d(bins), nn.Conv2d(width, width // 4, 1, bias=False), nn.ReLU()
            )
            for bins in (1, 2, 3, 4)
        )

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        features = functional.max_pool2d(self.convs(features), 2)
        size = features.shape[2:]
        pooled = (
            functional.interpolate(each(features), size, mode="bilinear") for each in self.pyramid
        )
        return torch.cat([features, *pooled], 1)


class _Transformer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed, self.embed_norm = nn.Conv2d(3, 96, 2, 2), nn.LayerNorm(96)
        drops = torch.linspace(0, 0.2, 6, device="cpu").view(3, 2).tolist()
        self.stages = nn.ModuleList(
            BasicLayer(width, 2, width // 32, (7, 7), drop, qkv_bias=True)
            for width, drop in zip(TOKEN_WIDTHS, drops, strict=True)
        )
        self.merges = nn.ModuleList(
            PatchMergingV2(width, spatial_dims=2) for width in TOKEN_WIDTHS[:2]
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for width in TOKEN_WIDTHS)

    def forward(self, image: torch.Tensor) -> list[torch.Tensor]:
        tokens = self.embed_norm(self.embed(image).movedim(1, -1)) + _position_code(image)
        found = []
        for level, (stage, norm) in enumerate(zip(self.stages, self.norms, strict=True)):
            tokens = self.merges[level - 1](tokens) if level else tokens
            tokens = stage(tokens.movedim(-1, 1)).movedim(1, -1)
            found.append(norm(tokens).movedim(-1, 1))
        return found


def _position_code(image: torch.Tensor) -> torch.Tensor:
    """Sines of x, y and, as a third axis, the density of haze by the dark channel."""
    haze = functional.avg_pool2d(dark_channel(image), 2)[:, 0]
    haze = haze / (haze.amax((1, 2), keepdim=True) + 1e-6)
    down, across = (torch.linspace(0, 1, side, device=image.device) for side in haze.shape[1:])
    places = torch.stack(torch.broadcast_tensors(across, down[:, None], haze), -1)
    angles = (
        2 * math.pi * places[..., None] / 10_000 ** (torch.arange(16, device=image.device) / 16)
    )
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(3)


class Dehamer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.transformer = _Transformer()
        self.encoder = nn.ModuleList(
            _Encoding(*shape) for shape in ((3, 32), (64, 64), (128, 128), (256, 256))
        )
        self.modulations = nn.ModuleList(
            nn.Conv2d(tokens, 2 * width, 3, padding=1)
            for tokens, width in zip(TOKEN_WIDTHS, WIDTHS, strict=True)
        )

        def up(width: int) -> list[nn.Module]:
            return [_convs(2 * width, width, width), nn.UpsamplingBilinear2d(scale_factor=2)]

        self.bottom = nn.Sequential(*up(256))
        self.decoder = nn.ModuleList(
            nn.Sequential(
                _convs(3 * width, width),
                *up(width // 2),
                MultiScaleBlock(width // 2) if width > WIDTHS[0] else _convs(32, 32, 32),
            )
            for width in WIDTHS
        )
        self.out = nn.Conv2d(32, 3, 3, padding=1)

    def forward(self, smoky: torch.Tensor) -> torch.Tensor:
        image = padded(smoky, 16, least=64)
        tokens, encoded = self.transformer(image), [image]
        for encoding in self.encoder:
            encoded.append(encoding(encoded[-1]))
        features = self.bottom(encoded.pop())
        for level in 2, 1, 0:
            own = encoded.pop()
            scale, shift = self.modulations[level](tokens[level]).chunk(2, 1)
            modulated = functional.instance_norm(own) * scale + shift
            features = self.decoder[level](torch.cat([own, modulated, features], 1))
        clear: torch.Tensor = self.out(features)
        return clear[..., : smoky.shape[2], : smoky.shape[3]]
