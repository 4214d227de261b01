"""A translation model as a filter for frames."""

from collections import deque

import cv2
import numpy as np
import torch
from torch import nn

from inference.frames.filtering import Filter
from inference.frames.images import Picture, with_short_side
from inference.frames.measures import grey
from inference.frames.motion import Flow, camera_shift, carried, enlarged, flow_back
from inference.models.device import best_device, mixed_precision
from inference.models.file import Model
from inference.networks.tensors import as_batch, as_pictures, channels_last, rescaled
from inference.translation.generators import make_generator
from inference.translation.generators.live import LiveGenerator, painted
from inference.translation.settings import Architecture

MEMORY, FORGOTTEN_AT = 0.65, 14
"""How much of the last result is kept where the source matches, and the grey levels by which it
must differ for none to be."""


class Translator(Filter):
    synthetic = True

    def __init__(self, model: Model | tuple[nn.Module, Architecture]) -> None:
        self.device = best_device()
        if isinstance(model, Model):
            plan = Architecture.of(model.card)
            model = model.build(lambda: make_generator(plan)), plan
            channels_last(model[0], self.device)
        self.network, self.plan = model[0].eval(), model[1]
        self.steadied = isinstance(self.network, LiveGenerator)
        """The papers' generators are left as the papers have them."""

        self.recent: deque[Picture] = deque(maxlen=self.plan.frames)
        self.shown: Picture | None = None
        self.origin = np.zeros(2)

    @torch.inference_mode()
    def apply(self, picture: Picture, before: Picture | None, steady: bool = True) -> Picture:
        small, flow = with_short_side(picture, self.plan.side), None
        if before is None:
            self.recent.extend([small] * self.plan.frames)
            self.origin = np.zeros(2)
        earlier = self.recent[-1]
        if before is not None and self.steadied:
            flow = flow_back(small, earlier, quick=True)
            self.origin += camera_shift(flow)
        self.recent.append(small)
        frames = as_batch([np.dstack(self.recent)], self.device)
        with mixed_precision(self.device):
            if isinstance(self.network, LiveGenerator):
                matrices, texture = self.network.paints(frames, self.origin.tolist())
                result = painted(as_batch([picture], self.device), matrices[:, -12:], texture)
            else:
                result = rescaled(self.network(frames)[:, -3:].float(), picture.shape[:2])
        (shown,) = as_pictures(result)
        if steady and flow is not None and self.shown is not None:
            shown = _steadied(shown, self.shown, small, earlier, flow)
        self.shown = shown
        return shown


def _steadied(
    result: Picture, last: Picture, source: Picture, earlier: Picture, flow: Flow
) -> Picture:
    """Blend in the last result, moved along the source's flow, wherever that flow holds."""
    height, width, _ = result.shape
    mismatch = cv2.dilate(
        grey(np.asarray(cv2.absdiff(source, carried(earlier, flow)))), np.ones((3, 3))
    )
    kept = cv2.resize(MEMORY * (1 - mismatch / np.float32(FORGOTTEN_AT)).clip(0), (width, height))
    moved = carried(last, enlarged(flow, width, height))
    return np.asarray(cv2.blendLinear(moved, result, kept, 1 - kept), np.uint8)
