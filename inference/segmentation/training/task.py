"""Segmentation as a task for the training loop."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn

from inference.models.device import mixed_precision
from inference.models.file import Model
from inference.progress import Progress, span
from inference.segmentation.datasets.dataset import Case, fingerprint
from inference.segmentation.datasets.layouts import open_dataset
from inference.segmentation.network import Networks
from inference.segmentation.plan import Plan
from inference.segmentation.settings import SegmentationSettings
from inference.segmentation.training.examples import make_example
from inference.segmentation.training.loss import cross_entropy, dice_loss
from inference.segmentation.training.patches import Patch, PatchSource
from inference.segmentation.training.planning import make_plan
from inference.training.muon import Muon
from inference.volumes.volume import LabelMap, Volume

COARSE_BATCH = 2
FREEZE_STATISTICS_AT = 0.85
"""Batches are too small for steady statistics, so training ends with those that inference uses."""


class SegmentationTask:
    """Each step trains the locator and the refiner on patches of their own."""

    def __init__(
        self,
        data: Path,
        settings: SegmentationSettings,
        device: torch.device,
        start: Model | None,
        progress: Progress,
    ) -> None:
        self.dataset = open_dataset(data)
        cases, _ = self.dataset.split(settings.hold_out)
        if start:
            plan = Plan.of(start.card)
            self.dataset.check_fits(plan)
        else:
            scans = self._read(cases, span(progress, 0, 0.4))
            plan = make_plan(self.dataset, scans, settings)
        self.architecture = plan.model_dump(mode="json")
        self.trained_on: list[str] = []
        examples = []
        scans = self._read(cases, span(progress, 0.4, 1))
        for case, (scan, labels) in zip(cases, scans, strict=True):
            self.trained_on.append(fingerprint(scan))
            examples.append(make_example(scan, labels, case.labelled, plan))
        self.patches = PatchSource(examples, plan, settings, device)

        self.network = Networks(plan, device)
        if start:
            start.load_into(self.network)
        kernels = [weight for weight in self.network.parameters() if weight.ndim == 5]
        others = [weight for weight in self.network.parameters() if weight.ndim < 5]
        self.optimisers = [
            Muon(kernels, settings.learning_rate, weight_decay=0.04),
            torch.optim.AdamW(others, settings.learning_rate / 2, weight_decay=0),
        ]

    def step(self, random: np.random.Generator, fraction: float) -> dict[str, float]:
        self.network.train(fraction < FREEZE_STATISTICS_AT)
        self.network.zero_grad()
        for layer in self.network.modules():
            if isinstance(layer, nn.BatchNorm3d):
                # A short memory at first, while the weights still change fast.
                layer.momentum = max(10 / (int(layer.num_batches_tracked or 0) + 10), 0.02)
        patches, batch = self.patches, self.patches.settings.batch

        coarse = _forward(
            self.network.locator, [patches.coarse(random) for _ in range(COARSE_BATCH)]
        )
        location, orientation = cross_entropy(*coarse)
        location = location + dice_loss(*(each[:, :1] for each in coarse))[0]
        torch.autograd.backward(location + 0.2 * orientation)

        fine = _forward(self.network.refiner, [patches.fine(random) for _ in range(batch)])
        structures = 2 * cross_entropy(*fine) + dice_loss(*fine)
        torch.autograd.backward(structures.sum())

        for network in self.network.children():
            nn.utils.clip_grad_norm_(network.parameters(), 1)
        for optimiser in self.optimisers:
            optimiser.step()
        losses = dict(zip(patches.plan.structures, structures.tolist(), strict=True))
        return {"location": location.item(), "orientation": orientation.item(), **losses}

    def _read(self, cases: list[Case], progress: Progress) -> Iterator[tuple[Volume, LabelMap]]:
        for done, case in enumerate(cases):
            progress(done / len(cases), "Reading the scans")
            yield self.dataset.read(case)


def _forward(
    network: nn.Module, patches: Sequence[Patch]
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """A batch's logits, truth and known voxels."""
    inputs = torch.stack([patch.inputs for patch in patches])
    with mixed_precision(inputs.device):
        logits = network(inputs)
    return (
        logits.contiguous(),
        torch.stack([patch.truth for patch in patches]),
        torch.stack([patch.known for patch in patches]),
    )
