"""DehazeFormer-M (Song et al., 2023), the size whose parameter count LSD3K gives."""

import torch
from einops import rearrange
from torch import nn
from torch.nn import functional

from inference.networks.tensors import padded
from inference.smoke.networks.fusion import SelectiveFusion

WINDOW = 8
# Each stage's width, blocks, heads, last blocks that attend, and widening in the perceptron.
STAGES = (24, 12, 2, 3, 2), (48, 12, 4, 6, 4), (96, 12, 6, 9, 4), (48, 6, 1, 0, 2), (24, 6, 1, 0, 2)
GAIN = (8 * sum(stage[1] for stage in STAGES)) ** -0.25


def _conv(inputs: int, outputs: int, size: int = 1, gain: float = GAIN) -> nn.Conv2d:
    layer = nn.Conv2d(
        inputs, outputs, size, padding=size // 2, padding_mode="reflect" if size > 1 else "zeros"
    )
    nn.init.xavier_normal_(layer.weight, gain)
    nn.init.zeros_(layer.get_parameter("bias"))
    return layer


def _local(width: int) -> nn.Sequential:
    return nn.Sequential(_conv(width, width, 3), nn.ReLU(inplace=True), _conv(width, width, 3))


class _Attention(nn.Module):
    """Windows beside a convolution, inside a norm that puts the mean and spread back after."""

    def __init__(self, width: int, heads: int, shift: int) -> None:
        super().__init__()
        self.heads, self.shift = heads, shift
        self.norm = nn.GroupNorm(1, width)
        self.rescale, self.rebias = _conv(1, width, gain=0.05), _conv(1, width, gain=0.05)
        nn.init.ones_(self.rescale.get_parameter("bias"))
        self.queries_and_keys, self.values = _conv(width, 2 * width, gain=1), _conv(width, width)
        self.local, self.project = _local(width), _conv(width, width)
        self.position_bias = nn.Sequential(nn.Linear(2, 256), nn.ReLU(), nn.Linear(256, heads))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        variance, mean = torch.var_mean(features, (1, 2, 3), correction=0, keepdim=True)
        normal = self.norm(features)
        values = self.values(normal)
        attended = self._attend(torch.cat([self.queries_and_keys(normal), values], 1))
        mixed: torch.Tensor = self.project(attended + self.local(values))
        return torch.addcmul(self.rebias(mean), mixed, self.rescale((variance + 1e-5).sqrt()))

    def _attend(self, packed: torch.Tensor) -> torch.Tensor:
        """Shifted windows are filled by reflection, where Swin's wrap around."""
        (height, width), shift = packed.shape[2:], self.shift
        margins = shift, -(width + shift) % WINDOW, shift, -(height + shift) % WINDOW
        packed = functional.pad(packed, margins, "reflect")
        sizes = {"y": WINDOW, "x": WINDOW, "rows": packed.shape[2] // WINDOW, "b": len(packed)}
        windows = "(b rows columns) head (y x) c"
        image = "b ({}head c) (rows y) (columns x)"
        queries, keys, values = rearrange(
            packed, f"{image.format('part ')} -> part {windows}", part=3, head=self.heads, **sizes
        )
        line = torch.arange(WINDOW, device=packed.device, dtype=torch.float32)
        places = torch.cartesian_prod(line, line)
        offsets = places[:, None] - places
        bias = self.position_bias(offsets.sign() * offsets.abs().log1p()).permute(2, 0, 1)
        attended = functional.scaled_dot_product_attention(queries, keys, values, bias.to(queries))
        whole = rearrange(attended, f"{windows} -> {image.format('')}", **sizes)
        return whole[..., shift : shift + height, shift : shift + width]


class _Block(nn.Module):
    def __init__(self, mixer: nn.Module, width: int, widening: int) -> None:
        super().__init__()
        self.mixer = mixer
        self.perceptron = nn.Sequential(
            _conv(width, widening * width), nn.ReLU(inplace=True), _conv(widening * width, width)
        )

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        features = features + self.mixer(features)
        return torch.add(features, self.perceptron(features))


def _stage(width: int, depth: int, heads: int, attending: int, widening: int) -> nn.Sequential:
    mixers = (
        _Attention(width, heads, at % 2 * WINDOW // 2) if at >= depth - attending else _local(width)
        for at in range(depth)
    )
    return nn.Sequential(*(_Block(mixer, width, widening) for mixer in mixers))


class DehazeFormer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        widths = [stage[0] for stage in STAGES[:2]]
        self.embed, self.unembed = _conv(3, widths[0], 3, gain=1), _conv(widths[0], 4, 3)
        self.stages = nn.ModuleList(_stage(*stage) for stage in STAGES)
        self.down = nn.ModuleList(nn.Conv2d(width, 2 * width, 2, 2) for width in widths)
        self.up = nn.ModuleList(
            nn.Sequential(nn.Conv2d(2 * width, 4 * width, 1), nn.PixelShuffle(2))
            for width in widths
        )
        self.skips = nn.ModuleList(nn.Conv2d(width, width, 1) for width in widths)
        self.fusions = nn.ModuleList(SelectiveFusion(width, 2, nn.ReLU()) for width in widths)

    def forward(self, smoky: torch.Tensor) -> torch.Tensor:
        image = 2 * padded(smoky, 4, least=32) - 1
        features, kept = self.stages[0](self.embed(image)), []
        for level in 0, 1:
            kept.append(self.skips[level](features))
            features = self.stages[level + 1](self.down[level](features))
        for level in 1, 0:
            features = self.up[level](features)
            features = self.stages[4 - level](
                features + self.fusions[level]([features, kept[level]])
            )
        result: torch.Tensor = self.unembed(features)
        clear = image + result[:, :1] * image - result[:, 1:]
        return (clear[..., : smoky.shape[2], : smoky.shape[3]] + 1) / 2
