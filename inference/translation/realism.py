"""How like real frames a set of frames is."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from inference.frames.images import Picture, square
from inference.models.device import best_device
from inference.networks.inception import Inception
from inference.networks.tensors import as_batch

FOREIGN_SHARE, RARE = 0.02, 1e-5


class Realism:
    def __init__(self) -> None:
        self.device = best_device()
        self.inception = Inception(self.device)

    def features(self, pictures: Sequence[Picture]) -> torch.Tensor:
        squares = [square(picture, 256) for picture in pictures]
        batches = (as_batch(squares[at : at + 4], self.device) for at in range(0, len(squares), 4))
        return torch.cat([self.inception(batch) for batch in batches]).double()


def kid(first: torch.Tensor, second: torch.Tensor) -> float:
    """The unbiased squared MMD under a cubic kernel (Bińkowski et al., 2018)."""

    def kernel(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
        return (a @ b.T / a.shape[1] + 1) ** 3

    def within(a: torch.Tensor) -> torch.Tensor:
        return kernel(a, a).fill_diagonal_(0).sum() / (len(a) * (len(a) - 1))

    return float(within(first) + within(second) - 2 * kernel(first, second).mean())


def fid(first: torch.Tensor, second: torch.Tensor) -> float:
    """Heusel et al. (2017). It grows as samples get fewer, so compare only at equal counts."""
    a, b = ((each - each.mean(0)) / (len(each) - 1) ** 0.5 for each in (first, second))
    # The trace of the root of the covariances' product, without forming either.
    shared = torch.linalg.matrix_norm(a @ b.T, "nuc")
    return float(
        (first.mean(0) - second.mean(0)).square().sum()
        + a.square().sum()
        + b.square().sum()
        - 2 * shared
    )


def foreign_share(pictures: Sequence[Picture], real: Sequence[Picture]) -> float:
    """Of frames in which over 2% of pixels have colours that the real frames all but lack."""
    known = cv2.dilate(np.mean([_colours(each) for each in real], axis=0), np.ones((3, 3))) > RARE
    return float(np.mean([_colours(each)[~known].sum() > FOREIGN_SHARE for each in pictures]))


def _colours(picture: Picture) -> NDArray[np.float32]:
    """The share of pixels in each cell of CIELAB's a and b."""
    counts = cv2.calcHist(
        [cv2.cvtColor(picture, cv2.COLOR_RGB2Lab)], [1, 2], None, [64, 64], [0, 256] * 2
    )
    return np.asarray(counts / counts.sum(), np.float32)
