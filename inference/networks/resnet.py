"""ResNet-50 (He et al., 2016), without its classifier."""

import torch
from torch import nn

from inference.networks.tensors import imagenet_scaled

IMAGENET_WEIGHTS = "timm/resnet50.a1_in1k"


def resnet50(narrowing: int = 1) -> nn.Module:
    from monai.networks.nets import resnet

    return resnet.resnet50(
        spatial_dims=2,
        conv1_t_stride=2,
        bias_downsample=False,
        feed_forward=False,
        widen_factor=1 / narrowing,
    )


def feature_map(network: nn.Module, batch: torch.Tensor) -> torch.Tensor:
    """2,048 channels, at a thirty-second of the size."""
    features = imagenet_scaled(batch)
    for name in "conv1", "bn1", "act", "maxpool", "layer1", "layer2", "layer3", "layer4":
        features = network.get_submodule(name)(features)
    return features
