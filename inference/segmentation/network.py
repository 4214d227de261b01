"""The two U-Nets."""

from collections.abc import Sequence
from math import prod

import torch
from torch import nn
from torch.nn import functional

from inference.segmentation.plan import Plan

Triple = tuple[int, int, int]
CUBE: Triple = (3, 3, 3)
IN_PLANE: Triple = (1, 3, 3)


def _block(inputs: int, outputs: int, kernel: Triple, stride: Triple = (1, 1, 1)) -> nn.Sequential:
    padding = (kernel[0] // 2, kernel[1] // 2, kernel[2] // 2)
    return nn.Sequential(
        nn.Conv3d(inputs, outputs, kernel, stride, padding, bias=False),
        nn.BatchNorm3d(outputs),
        nn.ReLU(inplace=True),
    )


class UNet(nn.Module):
    """A U-Net that is cheap where voxels are many: in-plane kernels on top, and added skips.

    Batch normalisation, unlike the usual instance normalisation, makes a voxel's result the same
    whether it is seen in a training patch or in a whole organ.
    """

    def __init__(self, inputs: int, outputs: int, widths: Sequence[int], thick_slices: bool):
        super().__init__()
        strides: list[Triple] = [(2, 2, 2)] * (len(widths) - 1)
        if thick_slices:
            strides[0] = (1, 2, 2)
        top = widths[0]
        self.multiple = [prod(axis) for axis in zip(*strides, strict=True)]
        self.stem = nn.Sequential(_block(inputs, top, IN_PLANE), _block(top, top, IN_PLANE))
        self.down, self.up, self.merge = nn.ModuleList(), nn.ModuleList(), nn.ModuleList()
        for level, stride in enumerate(strides):
            narrow, wide = widths[level], widths[level + 1]
            self.down.append(
                nn.Sequential(_block(narrow, wide, CUBE, stride), _block(wide, wide, CUBE))
            )
            self.up.append(nn.ConvTranspose3d(wide, narrow, stride, stride, bias=False))
            self.merge.append(_block(narrow, narrow, CUBE if level else IN_PLANE))
        # Over the last axis: a CPU does this much faster than the equal 1×1×1 convolution.
        self.head = nn.Linear(top, outputs)
        nn.init.constant_(self.head.bias, -3)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        """Logits for each voxel of an image of any size."""
        depth, height, width = size = image.shape[2:]
        spare = [-side % multiple for side, multiple in zip(size, self.multiple, strict=True)]
        image = functional.pad(image, [0, spare[2], 0, spare[1], 0, spare[0]])
        features = self.stem(image.contiguous(memory_format=torch.channels_last_3d))
        skips = []
        for down in self.down:
            skips.append(features)
            features = down(features)
        for up, merge in zip(reversed(self.up), reversed(self.merge), strict=True):
            features = merge(up(features).add_(skips.pop()))
        logits: torch.Tensor = self.head(features.movedim(1, -1)).movedim(-1, 1)
        return logits[..., :depth, :height, :width].float()


class Networks(nn.Module):
    """The locator gives two logits: "target", and "the target lies the wrong way round".

    The refiner gives "target", then one logit for each structure after the first.
    """

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self.locator = UNet(1, 2, plan.locator_widths, thick_slices=False)
        self.refiner = UNet(2, len(plan.structures), plan.refiner_widths, thick_slices=True)

    def move_to(self, device: torch.device) -> None:
        self.to(device, memory_format=torch.channels_last_3d)  # type: ignore[call-overload]
