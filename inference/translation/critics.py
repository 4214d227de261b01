"""Discriminators. Each turns frames into features, then features into maps of logits."""

from itertools import pairwise

import torch
from torch import nn
from torch.nn.utils.parametrizations import spectral_norm

from inference.networks import mobilenet
from inference.networks.pretrained import pretrained

PROJECTED_STAGES = 1, 2, 4


def _halving(widths: list[int], normalise: bool = True) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for at, (inputs, outputs) in enumerate(pairwise(widths)):
        convolution = nn.Conv2d(inputs, outputs, 4, 2, 1)
        layers += [convolution if normalise else spectral_norm(convolution)]
        layers += [nn.GroupNorm(outputs, outputs)] * (normalise and at > 0) + [nn.LeakyReLU(0.2)]
    return layers


class Critic(nn.Module):
    def __init__(self, *heads: nn.Module) -> None:
        super().__init__()
        self.heads = nn.ModuleList(heads)

    def features(self, frames: torch.Tensor) -> list[torch.Tensor]:
        """Nothing here is learnt, so one pass serves the generator's turn and the critic's."""
        return [2 * frames - 1]

    def forward(self, features: list[torch.Tensor]) -> list[torch.Tensor]:
        return [head(each).float() for head, each in zip(self.heads, features, strict=True)]


def patch_critic(channels: int, width: int) -> Critic:
    """CycleGAN's, whose every logit sees 70 by 70 pixels."""
    wide = 8 * width
    last = [nn.Conv2d(4 * width, wide, 4, 1, 1), nn.GroupNorm(wide, wide), nn.LeakyReLU(0.2)]
    down = _halving([channels, width, 2 * width, 4 * width])
    return Critic(nn.Sequential(*down, *last, nn.Conv2d(wide, 1, 4, 1, 1)))


def whole_critic(channels: int, width: int, side: int) -> Critic:
    """tempCycleGAN's (section 2.2): one logit that sees the complete image."""
    down = _halving([channels, width, 2 * width, 4 * width, 8 * width])
    return Critic(nn.Sequential(*down, nn.Conv2d(8 * width, 1, side // 16)))


def light_critic(channels: int) -> Critic:
    """With spectral normalisation, since instance normalisation would hide colour from it."""
    return Critic(
        nn.Sequential(*_halving([channels, 16, 32, 64], normalise=False), nn.Conv2d(64, 1, 3))
    )


class ProjectedCritic(Critic):
    """Also judges frozen ImageNet features (Sauer et al., 2021), and so teaches far sooner."""

    def __init__(self) -> None:
        heads = (
            nn.Sequential(
                spectral_norm(
                    nn.Conv2d(mobilenet.CHANNELS[stage], 64, 3, 2 if stage < 4 else 1, 1)
                ),
                nn.LeakyReLU(0.2),
                spectral_norm(nn.Conv2d(64, 64, 1)),
                nn.LeakyReLU(0.2),
                nn.Conv2d(64, 1, 1),
            )
            for stage in PROJECTED_STAGES
        )
        super().__init__(*light_critic(3).heads, *heads)
        backbone = mobilenet.MobileNet(PROJECTED_STAGES[-1] + 1)
        self.backbone = pretrained(backbone, mobilenet.IMAGENET_WEIGHTS).requires_grad_(False)

    def features(self, frames: torch.Tensor) -> list[torch.Tensor]:
        stages = self.backbone(frames)
        return [*super().features(frames), *(stages[stage] for stage in PROJECTED_STAGES)]


class History(nn.Module):
    """Earlier results, half of which stand in for new ones (Shrivastava et al., 2017)."""

    frames: torch.Tensor
    count: torch.Tensor

    def __init__(self, size: int, channels: int, side: int) -> None:
        super().__init__()
        self.register_buffer("frames", torch.zeros(size, channels, side, side))
        self.register_buffer("count", torch.tensor(0))

    def forward(self, new: torch.Tensor) -> torch.Tensor:
        shown = new.clone()
        for at, frame in enumerate(new):
            if self.count < len(self.frames):
                self.frames[self.count] = frame
                self.count += 1
            elif torch.rand(()) < 0.5:
                slot = torch.randint(len(self.frames), ())
                shown[at], self.frames[slot] = self.frames[slot], frame
        return shown
