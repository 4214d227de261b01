"""A model is one safetensors file with its card in the metadata. Nothing is ever unpickled."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch
from safetensors.torch import load_file, save_file

from inference.atomic import atomic_file
from inference.models.card import ModelCard
from inference.models.locating import CARD_KEY, locate, read_card
from inference.refusal import Refusal

Network = TypeVar("Network", bound=torch.nn.Module)


@dataclass(frozen=True, eq=False)
class Model:
    card: ModelCard
    weights: dict[str, torch.Tensor]
    sha256: str

    def build(self, make: Callable[[], Network]) -> Network:
        """The network with these weights. None is allocated that the file does not fill."""
        with torch.device("meta"):
            wanted = {name: tensor.shape for name, tensor in make().state_dict().items()}
        if wanted != {name: tensor.shape for name, tensor in self.weights.items()}:
            raise Refusal(f"The weights of {self.card.name} do not fit the network on its card.")
        network = make()
        network.load_state_dict(self.weights)
        return network


def load_model(name: str | Path, file_name: str = "") -> Model:
    """`file_name` is what messages call it."""
    path = locate(name)
    card, weights = read_card(path, file_name), load_file(path)
    if not all(tensor.float().isfinite().all() for tensor in weights.values()):
        raise Refusal(f"{card.name} has weights that are not numbers. Its training diverged.")
    with path.open("rb") as file:
        return Model(card, weights, hashlib.file_digest(file, "sha256").hexdigest())


def save_model(card: ModelCard, weights: Mapping[str, torch.Tensor], path: Path) -> None:
    """Kernels go in half precision. The small vectors stay exact, as variances can overflow."""
    stored = {
        name: (tensor.half() if tensor.ndim > 1 and tensor.is_floating_point() else tensor)
        .cpu()
        .contiguous()
        for name, tensor in weights.items()
    }
    with atomic_file(path) as scratch:
        save_file(stored, scratch, {CARD_KEY: card.model_dump_json()})
