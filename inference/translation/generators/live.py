"""Viscera's generator. It recolours the source's own pixels, so thin things stay sharp."""

from collections.abc import Sequence

import torch
from torch import nn
from torch.nn import functional

from inference.networks.light_unet import LightUNet, blank_head
from inference.networks.tensors import padded, rescaled, upsampled

FINE, CANVAS_CELLS, CELL = 16, 128, 4


class Canvas(nn.Module):
    """Endless, fixed noise at three scales. A phantom has no texture to grow tissue on."""

    noise: torch.Tensor

    def __init__(self) -> None:
        super().__init__()
        # On the meta device, where a file's shapes are checked, an FFT takes a second to load.
        with torch.device("cpu"):
            waves = torch.fft.fftfreq(CANVAS_CELLS).square()
            blurs = torch.tensor([0.5, 1.8, 6.0])[:, None, None]
            spectrum = (-20 * blurs**2 * (waves + waves[:, None])).exp()
            noise = torch.fft.ifft2(spectrum * torch.fft.fft2(torch.randn(spectrum.shape))).real
        self.register_buffer("noise", noise / noise.std((1, 2), keepdim=True))

    def forward(self, size: Sequence[int], origin: Sequence[float]) -> torch.Tensor:
        """From pixel `origin`, x first."""
        seen = self.noise
        for axis, side, start in zip((1, 2), size, origin[::-1], strict=True):
            cells = (torch.arange(side, device=seen.device) + start % (CELL * CANVAS_CELLS)) / CELL
            low, high = (
                seen.index_select(axis, (cells.long() + at) % CANVAS_CELLS) for at in (0, 1)
            )
            seen = low.lerp(high, cells.frac()[:, None] if axis == 1 else cells.frac())
        return seen


class LiveGenerator(nn.Module):
    """A U-Net at quarter size gives each place a colour matrix, and a thin layer adds texture."""

    def __init__(self, frames: int, width: int, canvas: bool) -> None:
        super().__init__()
        self.frames, self.canvas = frames, Canvas() if canvas else None
        inputs, widths = 3 * frames + 3, [width, width * 3 // 2, 2 * width, 3 * width]
        self.body = LightUNet(inputs, widths, stride=4, whole_view=False)
        self.matrices = blank_head(width, 12 * frames)
        self.hints = nn.Conv2d(width, 4 * FINE, 1)
        self.grain = nn.Conv2d(inputs, FINE, 2, 2)
        self.mix = nn.Conv2d(FINE, FINE, 3, padding=1)
        self.texture = blank_head(FINE, 4 * 3, 3)

    def paints(
        self, frames: torch.Tensor, origin: Sequence[float]
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Each frame's matrices at quarter size, and one texture for all at the size given."""
        whole = padded(frames, 4)
        if self.canvas:
            seeds = self.canvas(whole.shape[2:], origin).expand(len(whole), -1, -1, -1)
        else:
            # A rendering's faint grain moves with the wall, so texture that grows from it does too.
            near, far = (
                functional.avg_pool2d(whole[:, -3:], side, ceil_mode=True) for side in (2, 8)
            )
            seeds = rescaled((30 * (near - rescaled(far, near.shape[2:]))).tanh(), whole.shape[2:])
        inputs = torch.cat([4 * (whole - 0.45), seeds], 1).contiguous(
            memory_format=torch.channels_last
        )
        features, _ = self.body(inputs)
        fine = functional.pixel_shuffle(self.hints(features), 2) + self.grain(inputs)
        fine = functional.leaky_relu_(self.mix(functional.leaky_relu_(fine, 0.2)), 0.2)
        texture = 0.1 * functional.pixel_shuffle(self.texture(fine), 2).float()
        return 0.2 * self.matrices(features).float(), texture[
            ..., : frames.shape[2], : frames.shape[3]
        ]

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        """For training, on a random part of the canvas."""
        matrices, texture = self.paints(frames, (torch.rand(2) * CELL * CANVAS_CELLS).tolist())
        parts = zip(frames.chunk(self.frames, 1), matrices.chunk(self.frames, 1), strict=True)
        return torch.cat([painted(frame, own, texture) for frame, own in parts], 1)


def painted(frame: torch.Tensor, matrices: torch.Tensor, texture: torch.Tensor) -> torch.Tensor:
    """At the frame's own size, whatever size the paints were worked out at."""
    frame, size = frame.contiguous(), frame.shape[2:]
    offset, *columns = matrices.chunk(4, 1)
    result = (frame + upsampled(texture, size)).add_(upsampled(offset, size))
    for column, channel in zip(columns, (frame - 0.45).chunk(3, 1), strict=True):
        result.addcmul_(upsampled(column, size), channel)
    return result
