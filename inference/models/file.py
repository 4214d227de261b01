"""A model is one safetensors file with its card in the metadata. Nothing is ever unpickled."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import torch
from pydantic import ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from inference.atomic import atomic_file
from inference.models.card import ModelCard
from inference.refusal import Refusal

BUNDLED = Path(__file__).parent / "bundled"
CARD_KEY = "viscera.card"


@dataclass(frozen=True, eq=False)
class Model:
    card: ModelCard
    weights: dict[str, torch.Tensor]
    sha256: str

    def load_into(self, network: torch.nn.Module) -> None:
        try:
            network.load_state_dict(self.weights)
        except RuntimeError as error:
            raise Refusal(f"The weights of {self.card.name} do not fit its card.") from error


def load_model(name_or_path: str | Path) -> Model:
    """Open a bundled model by name, or a model file."""
    bundled = {path.stem: path for path in BUNDLED.glob("*.safetensors")}
    path = bundled.get(str(name_or_path), Path(name_or_path))
    if not path.is_file():
        raise Refusal(f"{path} is neither a file nor a bundled model ({', '.join(bundled)}).")
    try:
        with safe_open(path, "pt") as file:
            card = ModelCard.model_validate_json((file.metadata() or {}).get(CARD_KEY, ""))
        weights = load_file(path)
    except (SafetensorError, ValidationError) as error:
        raise Refusal(f"{path.name} is not a model file that this Viscera can read.") from error
    return Model(card, weights, hashlib.sha256(path.read_bytes()).hexdigest())


def save_model(card: ModelCard, network: torch.nn.Module, path: Path) -> None:
    """Kernels go in half precision. The small vectors stay exact, as variances can overflow."""
    weights = {
        name: (tensor.half() if tensor.ndim > 1 else tensor).cpu().contiguous()
        for name, tensor in network.state_dict().items()
    }
    with atomic_file(path) as scratch:
        save_file(weights, scratch, {CARD_KEY: card.model_dump_json()})
