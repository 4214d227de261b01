"""Generators. Each takes and gives frames from 0 to 1, several stacked as channels."""

from torch import nn

from inference.translation.generators.live import LiveGenerator
from inference.translation.generators.resnet import ResNetGenerator
from inference.translation.generators.unet import UNetGenerator
from inference.translation.settings import Architecture

DEPTHS = {"shallow-unet": 3, "unet": 4, "deep-unet": 5, "residual-unet": 4}


def make_generator(architecture: Architecture) -> nn.Module:
    name, frames, width = architecture.generator, architecture.frames, architecture.width
    if name == "viscera":
        return LiveGenerator(frames, width, architecture.canvas)
    if name == "resnet":
        return ResNetGenerator(3 * frames, width)
    return UNetGenerator(3 * frames, width, DEPTHS[name], residual=name == "residual-unet")
