"""Inception v3 (Szegedy et al., 2016) up to its pooled features, on which KID and FID rest."""

import torch
from safetensors.torch import load_file
from torch.nn import functional

from inference.models.locating import from_hub
from inference.networks.tensors import rescaled

IMAGENET_WEIGHTS = "timm/inception_v3.tv_in1k"


class Inception:
    """Never trained, so it runs straight from the file, whose kernels give the layers' shapes."""

    def __init__(self, device: torch.device) -> None:
        weights = load_file(from_hub(IMAGENET_WEIGHTS), str(device))
        self.layers = {}
        for name in (key.removesuffix(".conv.weight") for key in weights if ".conv." in key):
            scale = weights[f"{name}.bn.weight"] / (weights[f"{name}.bn.running_var"] + 1e-3).sqrt()
            kernel = weights[f"{name}.conv.weight"] * scale[:, None, None, None]
            bias = weights[f"{name}.bn.bias"] - scale * weights[f"{name}.bn.running_mean"]
            self.layers[name] = kernel.contiguous(memory_format=torch.channels_last), bias

    @torch.inference_mode()
    def __call__(self, batch: torch.Tensor) -> torch.Tensor:
        """2,048 numbers for each picture."""
        x = self._conv("Conv2d_1a_3x3", 2 * rescaled(batch, (299, 299)) - 1, stride=2)
        x = self._conv("Conv2d_2b_3x3", self._conv("Conv2d_2a_3x3", x, pad=False))
        x = self._conv("Conv2d_3b_1x1", functional.max_pool2d(x, 3, 2))
        x = functional.max_pool2d(self._conv("Conv2d_4a_3x3", x, pad=False), 3, 2)
        for block in "5b", "5c", "5d":
            x = self._mixed(block, x, "5x5", "3x3dbl")
        x = self._reduced("6a", x, "3x3", "3x3dbl")
        for block in "6b", "6c", "6d", "6e":
            x = self._mixed(block, x, "7x7", "7x7dbl")
        x = self._reduced("7a", x, "3x3", "7x7x3")
        for block in "7b", "7c":
            x = self._mixed(block, x, "3x3", "3x3dbl")
        return x.mean((2, 3))

    def _conv(self, name: str, x: torch.Tensor, stride: int = 1, pad: bool = True) -> torch.Tensor:
        padding = "same" if pad and stride == 1 else "valid"
        return functional.conv2d(x, *self.layers[name], stride, padding).relu_()

    def _branch(self, block: str, kind: str, x: torch.Tensor, stride: int = 1) -> torch.Tensor:
        """Its layers in order. Those that end in a and b lie side by side, and the last strides."""
        prefix = f"Mixed_{block}.branch{kind}"
        names = sorted(name for name in self.layers if f"{name}_".startswith(f"{prefix}_"))
        forked = [name for name in names if name[-1] in "ab"]
        for name in names[: len(names) - len(forked)]:
            x = self._conv(name, x, stride if name == names[-1] else 1)
        return torch.cat([self._conv(name, x) for name in forked], 1) if forked else x

    def _mixed(self, block: str, x: torch.Tensor, *kinds: str) -> torch.Tensor:
        pooled = self._branch(block, "_pool", functional.avg_pool2d(x, 3, 1, 1))
        return torch.cat([*(self._branch(block, kind, x) for kind in ("1x1", *kinds)), pooled], 1)

    def _reduced(self, block: str, x: torch.Tensor, *kinds: str) -> torch.Tensor:
        branches = (self._branch(block, kind, x, stride=2) for kind in kinds)
        return torch.cat([*branches, functional.max_pool2d(x, 3, 2)], 1)
