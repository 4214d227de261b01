"""A run's whole state, and its checkpoint file. It is safetensors too, never a pickle."""

import copy
from pathlib import Path
from typing import Any

import torch
from pydantic import BaseModel
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from inference.atomic import atomic_file
from inference.models.card import Validation
from inference.training.task import Task

KEY = "viscera.checkpoint"


class History(BaseModel):
    signature: str
    """Of the task, settings and data. A checkpoint with another is not this run's."""

    step: int = 0
    seconds: float = 0
    waited_seconds: float = 0
    """For batches."""

    stops: int = 0
    """Counts the validations that have come due."""

    losses: list[dict[str, float]] = []
    """Means over stretches of the run, each with its `step`."""

    validations: list[Validation] = []


class State:
    def __init__(self, task: Task[Any], signature: str) -> None:
        self.task, self.history = task, History(signature=signature)
        self.averaged = copy.deepcopy(task.network).requires_grad_(False).eval()
        self.best = copy.deepcopy(self.averaged)

    @torch.no_grad()
    def average(self, share: float) -> None:
        """An exponential mean whose memory grows with the run, so it suits any budget."""
        weight = 1 / (1 + share * self.history.step)
        means, nows = self.averaged.state_dict().values(), self.task.network.state_dict().values()
        for mean, now in zip(means, nows, strict=True):
            if mean.is_floating_point():
                mean.lerp_(now, weight)

    def keep_if_best(self, validation: Validation | None) -> None:
        """Without validation data, the latest is kept."""
        earlier = self.history.validations
        if validation is None or all(validation.merit >= each.merit for each in earlier):
            self.best.load_state_dict(self.averaged.state_dict())
        if validation:
            earlier.append(validation.model_copy(update={"step": self.history.step}))

    def save(self, path: Path) -> None:
        tensors = dict(self._modules().state_dict())
        for name, optimiser, weight in self._optimised():
            tensors |= {f"{name}/{key}": value for key, value in optimiser.state[weight].items()}
        copies = {
            name: each.cpu().clone(memory_format=torch.contiguous_format)
            for name, each in tensors.items()
        }
        with atomic_file(path) as scratch:
            save_file(copies, scratch, {KEY: self.history.model_dump_json()})

    def resume(self, path: Path) -> None:
        """Does nothing unless `path` is a checkpoint of this very run."""
        if not path.exists():
            return
        with safe_open(path, "pt") as file:
            history = History.model_validate_json(file.metadata()[KEY])
        if history.signature != self.history.signature:
            return
        self.history, tensors = history, load_file(path)
        self._modules().load_state_dict({n: each for n, each in tensors.items() if "/" not in n})
        owners = {name: (optimiser, weight) for name, optimiser, weight in self._optimised()}
        for full_name, value in tensors.items():
            name, _, key = full_name.partition("/")
            if key:
                optimiser, weight = owners[name]
                # In the weight's own layout, or sums would round differently from here on.
                same = value.shape == weight.shape and key != "step"
                optimiser.state[weight][key] = (
                    torch.empty_like(weight).copy_(value) if same else value
                )

    def _modules(self) -> torch.nn.Module:
        return torch.nn.ModuleDict(
            {"task": self.task, "averaged": self.averaged, "best": self.best}
        )

    def _optimised(self) -> list[tuple[str, torch.optim.Optimizer, torch.Tensor]]:
        pairs = (
            (optimiser, weight)
            for optimiser in self.task.optimisers
            for group in optimiser.param_groups
            for weight in group["params"]
        )
        return [(str(number), *pair) for number, pair in enumerate(pairs)]
