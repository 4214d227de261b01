"""What the loop needs from a thing that can be learnt."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch


class Task(Protocol):
    """Built from a data folder, its settings, a device and perhaps a model to start from."""

    @property
    def network(self) -> torch.nn.Module:
        """Every weight that goes into the model file."""

    @property
    def optimisers(self) -> Sequence[torch.optim.Optimizer]: ...

    @property
    def architecture(self) -> dict[str, Any]: ...

    @property
    def trained_on(self) -> list[str]: ...

    def step(self, random: np.random.Generator, fraction: float) -> dict[str, float]:
        """Draw a batch from `random` alone, update the weights, and return the losses."""


class Evaluation(Protocol):
    """How a model did on held-out items."""

    @property
    def summary(self) -> dict[str, Any]:
        """For the card: JSON that names no item."""

    @property
    def tables(self) -> list[list[list[str]]]:
        """For people. Each table's first row is its heading."""

    def write(self, folder: Path) -> None:
        """Everything, item by item, with pictures of the worst."""
