"""GridDehazeNet (Liu et al., 2019): three scales by six columns of residual dense blocks."""

import torch
from torch import nn

from inference.networks.tensors import padded

WIDTHS, COLUMNS, GROWTH, DENSE_LAYERS = (16, 32, 64), 6, 16, 4


class _DenseBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Conv2d(width + at * GROWTH, GROWTH, 3, padding=1) for at in range(DENSE_LAYERS)
        )
        self.fuse = nn.Conv2d(width + DENSE_LAYERS * GROWTH, width, 1)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        grown = features
        for layer in self.layers:
            grown = torch.cat([grown, layer(grown).relu_()], 1)
        return torch.add(features, self.fuse(grown))


class _Junction(nn.Module):
    """Brings in the neighbouring scale, and weighs it channel by channel against the row's own."""

    def __init__(self, inputs: int, outputs: int, weighs: bool) -> None:
        super().__init__()
        self.resample = nn.Sequential(
            nn.Conv2d(inputs, inputs, 3, 2, 1)
            if outputs > inputs
            else nn.ConvTranspose2d(inputs, inputs, 3, 2, 1, 1),
            nn.ReLU(inplace=True),
            nn.Conv2d(inputs, outputs, 3, padding=1),
            nn.ReLU(inplace=True),
        )
        self.attention = nn.Parameter(torch.ones(2, outputs)) if weighs else None

    def forward(self, neighbour: torch.Tensor, own: torch.Tensor | None) -> torch.Tensor:
        brought: torch.Tensor = self.resample(neighbour)
        if own is None or self.attention is None:
            return brought
        along, across = self.attention[..., None, None]
        return torch.add(along * own, across * brought)


class GridDehazeNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        top = WIDTHS[0]
        self.before = nn.Sequential(nn.Conv2d(3, top, 3, padding=1), _DenseBlock(top))
        self.after = nn.Sequential(_DenseBlock(top), nn.Conv2d(top, 3, 3, padding=1))
        self.grid = nn.ModuleDict()
        for column in range(COLUMNS):
            for row, neighbour in _order(column):
                if column:
                    self.grid[f"block {row} {column}"] = _DenseBlock(WIDTHS[row])
                if neighbour is not None:
                    self.grid[f"join {row} {column}"] = _Junction(
                        WIDTHS[neighbour], WIDTHS[row], column > 0
                    )

    def forward(self, smoky: torch.Tensor) -> torch.Tensor:
        rows = [self.before(2 * padded(smoky, 4) - 1), None, None]
        for column in range(COLUMNS):
            for row, neighbour in _order(column):
                if column:
                    rows[row] = self.grid[f"block {row} {column}"](rows[row])
                if neighbour is not None:
                    rows[row] = self.grid[f"join {row} {column}"](rows[neighbour], rows[row])
        # The paper's last ReLU is left to the caller's clipping: a colour that starts below zero
        # would never learn.
        clear: torch.Tensor = self.after(rows[0])
        return clear[..., : smoky.shape[2], : smoky.shape[3]]


def _order(column: int) -> list[tuple[int, int | None]]:
    """Each row and the row that feeds it: downwards in the first half, upwards in the second."""
    return [(0, None), (1, 0), (2, 1)] if column < COLUMNS // 2 else [(2, None), (1, 2), (0, 1)]
