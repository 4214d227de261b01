"""ImageNet weights, fetched by name when work that needs them starts."""

from typing import TypeVar

from safetensors.torch import load_file
from torch import nn

from inference.models.locating import from_hub

Network = TypeVar("Network", bound=nn.Module)


def pretrained(network: Network, repository: str) -> Network:
    """Layers are named as in the repository's file. Its classifier is left out."""
    weights = load_file(from_hub(repository))
    own = network.state_dict()
    network.load_state_dict(
        {name: own[name] if name.endswith("num_batches_tracked") else weights[name] for name in own}
    )
    return network.eval()
