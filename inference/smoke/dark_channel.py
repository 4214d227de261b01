"""The dark channel prior (He, Sun and Tang, 2011), refined by their guided filter."""

import torch
from torch import nn
from torch.nn import functional

PATCH, KEPT_HAZE, LEAST_TRANSMISSION, BRIGHTEST_SHARE = 15, 0.05, 0.1, 0.001


def dark_channel(batch: torch.Tensor) -> torch.Tensor:
    """The least value of any colour in the patch around each pixel."""
    lightest = -batch.amin(1, keepdim=True)
    for size in (PATCH, 1), (1, PATCH):
        lightest = functional.max_pool2d(lightest, size, 1, (size[0] // 2, size[1] // 2))
    return -lightest


class DarkChannelPrior(nn.Module):
    def forward(self, smoky: torch.Tensor) -> torch.Tensor:
        from kornia.filters import guided_blur

        dark, colours = dark_channel(smoky).flatten(2), smoky.flatten(2)
        haziest = dark.topk(max(int(BRIGHTEST_SHARE * dark.shape[2]), 1)).indices
        candidates = colours.gather(2, haziest.expand(-1, 3, -1))
        brightest = candidates.sum(1, keepdim=True).argmax(2, keepdim=True)
        airlight = candidates.gather(2, brightest.expand(-1, 3, -1))[..., None].clamp(min=0.05)
        rough = 1 - (1 - KEPT_HAZE) * dark_channel(smoky / airlight)
        window = min(smoky.shape[2:]) // 16 * 2 + 1
        transmission = guided_blur(smoky.mean(1, keepdim=True), rough, window, 1e-3, separable=True)
        return (smoky - airlight) / transmission.clamp(min=LEAST_TRANSMISSION) + airlight
