"""Several processes under torchrun, each with batches of its own, training one model."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from torch import distributed

from inference.models.device import best_device


@dataclass(frozen=True)
class Crew:
    device: torch.device
    rank: int = 0
    size: int = 1

    def share_gradients(self, optimisers: Sequence[torch.optim.Optimizer]) -> None:
        """Each optimiser averages its gradients before it steps, so tasks need know nothing."""
        for optimiser in optimisers if self.size > 1 else ():
            optimiser.register_step_pre_hook(self._average_gradients)

    def agreed(self, value: float) -> float:
        """Clocks differ, and all must stop at the same step."""
        if self.size == 1:
            return value
        shared = torch.tensor(value, dtype=torch.float64, device=self.device)
        distributed.broadcast(shared, 0)
        return shared.item()

    def _average_gradients(self, optimiser: torch.optim.Optimizer, *_: Any) -> None:
        weights = [weight for group in optimiser.param_groups for weight in group["params"]]
        gradients = [weight.grad for weight in weights if weight.grad is not None]
        flat = torch.cat([gradient.flatten() for gradient in gradients]) / self.size
        distributed.all_reduce(flat)
        for gradient, mean in zip(
            gradients, flat.split([g.numel() for g in gradients]), strict=True
        ):
            gradient.copy_(mean.view(gradient.shape))


@contextmanager
def assembled() -> Iterator[Crew]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Crew(best_device())
        return
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    device = best_device()
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield Crew(device, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
