"""Between pictures and batches, which run from 0 to 1."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from inference.frames.images import Picture


def as_batch(pictures: Sequence[Picture], device: torch.device) -> torch.Tensor:
    """Channels stay last in memory, which is what convolutions are quickest on."""
    return torch.from_numpy(np.stack(pictures)).to(device).permute(0, 3, 1, 2).float().div_(255)


def as_pictures(batch: torch.Tensor) -> list[Picture]:
    levels = batch.detach().float().mul(255).add_(0.5).clamp_(0, 255).to(torch.uint8)
    return list(levels.permute(0, 2, 3, 1).contiguous().cpu().numpy())


def rescaled(batch: torch.Tensor, size: Sequence[int]) -> torch.Tensor:
    if tuple(batch.shape[2:]) == tuple(size):
        return batch
    return functional.interpolate(
        batch, tuple(size), mode="bilinear", antialias=size[0] < batch.shape[2]
    )


def upsampled(batch: torch.Tensor, size: Sequence[int]) -> torch.Tensor:
    """Bilinear, with each channel in one piece of memory, where sums of pictures are quickest."""
    height, width = size
    if batch.shape[2] >= height:
        return rescaled(batch, size).contiguous()
    wide = functional.interpolate(batch.contiguous(), (batch.shape[2], width), mode="bilinear")
    # With each column taken for a channel, torch mixes whole rows at once.
    columns = wide.flatten(0, 1)[:, :, None].permute(0, 3, 1, 2)
    tall: torch.Tensor = functional.interpolate(columns, (height, 1), mode="bilinear")
    return tall[..., 0].mT.reshape(*batch.shape[:2], height, width)


def padded(batch: torch.Tensor, multiple: int, least: int = 0) -> torch.Tensor:
    below, beside = (max(-side % multiple, least - side) for side in batch.shape[2:])
    return functional.pad(batch, (0, beside, 0, below), "replicate") if below or beside else batch


def imagenet_scaled(batch: torch.Tensor) -> torch.Tensor:
    mean, spread = batch.new_tensor([(0.485, 0.456, 0.406), (0.229, 0.224, 0.225)])[..., None, None]
    return torch.div(batch - mean, spread)


def channels_last(network: torch.nn.Module, device: torch.device) -> None:
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
