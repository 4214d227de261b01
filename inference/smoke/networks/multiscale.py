"""MIRNet's multi-scale residual block (Zamir et al., 2020), as Dehamer's decoder uses it."""

import torch
from kornia.filters import BlurPool2D
from torch import nn

from inference.smoke.networks.fusion import SelectiveFusion


def _conv(inputs: int, outputs: int, size: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False)


class _DualAttention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(_conv(width, width, 3), nn.PReLU(), _conv(width, width, 3))
        self.where = _conv(2, 1, 5)
        self.what = nn.Sequential(_conv(width, width // 8), nn.ReLU(), _conv(width // 8, width))
        self.merge = _conv(2 * width, width)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        body = self.body(features)
        where = self.where(torch.stack([body.amax(1), body.mean(1)], 1)).sigmoid()
        what = self.what(body.mean((2, 3), keepdim=True)).sigmoid()
        return torch.add(features, self.merge(torch.cat([body * where, body * what], 1)))


class _Resize(nn.Module):
    """To half the size and twice the channels, or the other way."""

    def __init__(self, width: int, down: bool) -> None:
        super().__init__()
        outputs = 2 * width if down else width // 2
        plain = BlurPool2D(3) if down else nn.Upsample(scale_factor=2, mode="bilinear")
        learnt = (
            [_conv(width, width, 3), nn.PReLU(), plain]
            if down
            else [nn.ConvTranspose2d(width, width, 3, 2, 1, 1, bias=False), nn.PReLU()]
        )
        self.main = nn.Sequential(_conv(width, width), nn.PReLU(), *learnt, _conv(width, outputs))
        self.skip = nn.Sequential(plain, _conv(width, outputs))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return torch.add(self.main(features), self.skip(features))


class MultiScaleBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.streams, self.returns = nn.ModuleList(), nn.ModuleList()
        for level in range(3):
            down = [_Resize(width << level - 1, down=True)] if level else []
            self.streams.append(nn.Sequential(*down, _DualAttention(width << level)))
            ups = (_Resize(width << each, down=False) for each in range(level, 0, -1))
            self.returns.append(nn.Sequential(*ups))
        self.fusion, self.out = SelectiveFusion(width, 3, nn.PReLU()), _conv(width, width, 3)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        scale, branches = features, []
        for stream, back in zip(self.streams, self.returns, strict=True):
            scale = stream(scale)
            branches.append(back(scale))
        return torch.add(features, self.out(self.fusion(branches)))
