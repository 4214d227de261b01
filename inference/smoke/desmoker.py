"""A desmoking model as a filter for frames."""

import cv2
import numpy as np
import torch
from torch import nn
from torch.nn import functional

from inference.frames.filtering import Filter
from inference.frames.images import Picture, scaled_size
from inference.models.device import best_device, mixed_precision
from inference.models.file import Model
from inference.networks.tensors import as_batch, as_pictures, channels_last, rescaled
from inference.smoke.networks import network_class
from inference.smoke.networks.veil import GUIDE_SIDE, VeilNet, lift
from inference.smoke.settings import Architecture

CLEAR_BELOW, SMOKY_ABOVE = 0.35, 0.75
"""Below the first chance of smoke a frame is returned untouched. Between them, it fades in."""

STEADYING, STILL_WITHIN = 0.7, 0.03
LARGEST_WHOLE = 1280 * 1024
"""The published networks work at full size. Larger frames are shrunk for them."""


class Desmoker(Filter):
    def __init__(self, model: Model | nn.Module) -> None:
        self.device = best_device()
        if isinstance(model, Model):
            model = model.build(network_class(Architecture.of(model.card).network))
            channels_last(model, self.device)
        self.network = model.eval()
        self.last: tuple[torch.Tensor, torch.Tensor, float] | None = None

    @torch.inference_mode()
    def apply(self, picture: Picture, before: Picture | None) -> Picture:
        if not isinstance(self.network, VeilNet):
            return self._at_full_size(picture)
        guide = self._guide(picture)
        field, logit = self.network.veil(guide)
        chance = logit.sigmoid().item()
        if before is not None and self.last:
            # Only where nothing has moved, so that the veil never trails behind an instrument.
            last_guide, last_field, last_chance = self.last
            moved = rescaled((guide - last_guide).abs().amax(1, keepdim=True), field.shape[2:])
            moved = functional.avg_pool2d(moved, 5, 1, 2, count_include_pad=False)
            field = field.lerp(last_field, STEADYING * (-moved / STILL_WITHIN).exp())
            chance += STEADYING * (last_chance - chance)
        self.last = guide, field, chance
        strength = float(np.interp(chance, (CLEAR_BELOW, SMOKY_ABOVE), (0, 1)))
        if not strength:
            return picture
        if self.device.type == "cpu":
            return _lifted(picture, strength * field)
        return as_pictures(lift(as_batch([picture], self.device), strength * field))[0]

    def _guide(self, picture: Picture) -> torch.Tensor:
        size = scaled_size(picture.shape[0], picture.shape[1], GUIDE_SIDE)
        # Whole-number steps are several times quicker, and leave little for the exact one.
        if (step := picture.shape[0] // (2 * size[0])) > 1 and self.device.type == "cpu":
            picture = np.asarray(
                cv2.resize(picture, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
            )
        return rescaled(as_batch([picture], self.device), size)

    def _at_full_size(self, picture: Picture) -> Picture:
        smoky = as_batch([picture], self.device)
        scale = min((LARGEST_WHOLE / smoky[0, 0].numel()) ** 0.5, 1)
        small = rescaled(smoky, [round(side * scale) for side in smoky.shape[2:]])
        with mixed_precision(self.device):
            change = self.network(small).float() - small
        return as_pictures(smoky + rescaled(change, smoky.shape[2:]))[0]


def _lifted(picture: Picture, field: torch.Tensor) -> Picture:
    """As `lift`. OpenCV works on the bytes themselves, in a quarter of torch's time on a CPU."""
    gain, veil = (
        cv2.resize(each.permute(1, 2, 0).contiguous().numpy(), picture.shape[1::-1])
        for each in (1 + field[0, :1].expand(3, -1, -1), 255 * field[0, 1:])
    )
    gained = cv2.multiply(picture, gain, dtype=cv2.CV_32F)
    return np.asarray(cv2.subtract(gained, veil, dtype=cv2.CV_8U), np.uint8)
