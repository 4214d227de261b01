"""A trained network made quicker, with the same results."""

from itertools import pairwise

from torch import nn
from torch.nn.utils import fuse_conv_bn_eval


def fold_norms(network: nn.Module) -> None:
    """Merge each batch norm into the convolution declared just before it. It cannot learn after."""
    for parent in list(network.modules()):
        for (name, layer), (next_name, norm) in pairwise(list(parent.named_children())):
            if isinstance(layer, nn.Conv2d | nn.Conv3d) and isinstance(
                norm, nn.BatchNorm2d | nn.BatchNorm3d
            ):
                parent.add_module(name, fuse_conv_bn_eval(layer, norm))
                parent.add_module(next_name, nn.Identity())
