"""How near a desmoked frame is to the clear one."""

from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
import torch
from skimage.metrics import structural_similarity
from torch.nn import functional

from inference.frames.images import Picture, with_short_side
from inference.models.device import best_device
from inference.networks import vgg
from inference.networks.pretrained import pretrained
from inference.networks.tensors import as_batch

IDENTICAL_DB = 60.0
"""Counts for a frame that comes back unchanged, whose PSNR is infinite."""

LPIPS_SIDE = 224


def psnr(result: Picture, clear: Picture) -> float:
    return min(float(cv2.PSNR(result, clear)), IDENTICAL_DB)


def ssim(result: Picture, clear: Picture) -> float:
    """With the Gaussian window of Wang et al. (2004)."""
    first, second = (
        with_short_side(each, max(min(each.shape[:2]), 11)).astype(np.float32)
        for each in (result, clear)
    )
    return float(
        structural_similarity(
            first,
            second,
            data_range=255,
            channel_axis=2,
            gaussian_weights=True,
            use_sample_covariance=False,
        )
    )


def hue_error(result: Picture, clear: Picture) -> float:
    """The mean angle in degrees between the two hues in CIELAB, weighted by the true chroma."""
    found, true = (
        cv2.cvtColor(each[::2, ::2] / np.float32(255), cv2.COLOR_RGB2Lab)[..., 1:]
        @ np.array([1, 1j])
        for each in (result, clear)
    )
    return float(
        np.average(np.abs(np.angle(found * true.conj(), deg=True)), weights=np.abs(true) + 1e-6)
    )


class Lpips:
    """Zhang et al. (2018) on VGG-16, with their linear weights as torchmetrics ships them."""

    def __init__(self) -> None:
        self.device = best_device()
        self.network = pretrained(vgg.Vgg(), vgg.IMAGENET_WEIGHTS).to(self.device)

    @cached_property
    def weights(self) -> list[torch.Tensor]:
        package = find_spec("torchmetrics")
        assert package
        path = Path(str(package.origin)).parent / "functional/image/lpips_models/vgg.pth"
        return list(torch.load(path, self.device, weights_only=True).values())

    @torch.inference_mode()
    def features(self, picture: Picture) -> list[torch.Tensor]:
        batch = as_batch([with_short_side(picture, LPIPS_SIDE)], self.device)
        return [functional.normalize(each, dim=1, eps=1e-10) for each in self.network(batch)]

    def between(self, first: list[torch.Tensor], second: list[torch.Tensor]) -> float:
        layers = zip(self.weights, first, second, strict=True)
        return sum(float((weight * (a - b).square()).sum(1).mean()) for weight, a, b in layers)
