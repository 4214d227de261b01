"""Muon (Jordan et al., 2024) for convolution kernels.

It learns more per step than AdamW, which matters on a CPU. `torch.optim.Muon` takes only
matrices and computes in bfloat16, which most CPUs emulate slowly.
"""

from collections.abc import Iterable

import torch


class Muon(torch.optim.Optimizer):
    def __init__(
        self, kernels: Iterable[torch.Tensor], lr: float, weight_decay: float, momentum: float
    ) -> None:
        super().__init__(kernels, {"lr": lr, "weight_decay": weight_decay, "momentum": momentum})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for kernel in group["params"]:
                velocity = self.state[kernel].setdefault("velocity", torch.zeros_like(kernel))
                velocity.lerp_(kernel.grad, 1 - group["momentum"])
                nesterov = kernel.grad.lerp(velocity, group["momentum"])
                update = orthogonalised(nesterov.flatten(1)).view(kernel.shape)
                kernel.mul_(1 - group["lr"] * group["weight_decay"])
                kernel.sub_(update, alpha=group["lr"])


def orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """The same singular vectors with every singular value near one, by Newton-Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T.contiguous()
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix


def muon_and_adam(
    network: torch.nn.Module, rate: float, weight_decay: float, momentum: float = 0.95
) -> list[torch.optim.Optimizer]:
    """Muon for the kernels, and Adam for the rest and for heads, which start at zero."""
    kernels, others = list[torch.Tensor](), list[torch.Tensor]()
    for weight in network.parameters():
        if weight.requires_grad:
            (kernels if weight.ndim > 2 and weight.count_nonzero() else others).append(weight)
    adam = torch.optim.Adam(others, rate / 2, betas=(min(momentum, 0.9), 0.999))
    return [Muon(kernels, rate, weight_decay, momentum), adam]
