"""AOD-Net (Li et al., 2017)."""

import torch
from torch import nn


class AodNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        shapes = (3, 1), (3, 3), (6, 5), (6, 7), (12, 3)
        self.layers = nn.ModuleList(
            nn.Conv2d(inputs, 3, size, padding="same") for inputs, size in shapes
        )
        for layer in self.layers:
            # With three channels a layer, a unit that starts dead never recovers.
            nn.init.constant_(layer.get_parameter("bias"), 0.3)

    def forward(self, smoky: torch.Tensor) -> torch.Tensor:
        """J = K·I - K + 1, with K estimated by five convolutions."""

        def layer(number: int, *inputs: torch.Tensor) -> torch.Tensor:
            return torch.relu(self.layers[number](torch.cat(inputs, 1)))

        first = layer(0, smoky)
        second = layer(1, first)
        third = layer(2, first, second)
        k = layer(4, first, second, third, layer(3, second, third))
        return k * smoky - k + 1
