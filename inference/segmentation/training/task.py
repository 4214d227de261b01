"""Segmentation as a task for the training loop."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import nn

from inference.frames.images import Picture
from inference.frames.sheets import sheet
from inference.models.card import Validation
from inference.models.device import mixed_precision
from inference.progress import Progress, span
from inference.segmentation.datasets.dataset import Case
from inference.segmentation.datasets.layouts import open_dataset
from inference.segmentation.network import Networks
from inference.segmentation.plan import Plan
from inference.segmentation.settings import SegmentationSettings
from inference.segmentation.training.examples import Example, make_example
from inference.segmentation.training.loss import cross_entropy, dice_loss
from inference.segmentation.training.patches import Patch, PatchSource
from inference.segmentation.training.planning import make_plan
from inference.splits import Split
from inference.training.muon import muon_and_adam
from inference.training.task import Setup, Task
from inference.volumes.structures import colour_of
from inference.volumes.volume import LabelMap, Volume

COARSE_BATCH, VALIDATION_PATCHES = 2, 12
FREEZE_STATISTICS_AT = 0.85
"""Batches are too small for steady statistics, so training ends with those that inference uses."""

Batch = tuple[list[Patch], list[Patch]]


class SegmentationTask(Task[Batch]):
    """Each step trains the locator and the refiner on patches of their own."""

    network: Networks

    def __init__(self, setup: Setup, settings: SegmentationSettings) -> None:
        super().__init__()
        self.dataset = open_dataset(setup.data)
        splits = self.dataset.split(settings.hold_out)
        cases = [*splits[Split.TRAIN], *splits[Split.VALIDATION]]
        if setup.start:
            plan = Plan.of(setup.start.card)
            self.dataset.check_fits(plan)
        else:
            scans = self._read(splits[Split.TRAIN], span(setup.progress, 0, 0.4))
            plan = make_plan(self.dataset, scans, settings)
        self.architecture = plan.model_dump(mode="json")
        self.trained_on = []
        examples: list[Example] = []
        for case, (scan, labels) in zip(
            cases, self._read(cases, span(setup.progress, 0.4, 1)), strict=True
        ):
            self.trained_on += sorted(case.fingerprints(scan))
            examples.append(make_example(scan, labels, case.labelled, plan, setup.shelf))
        training = len(splits[Split.TRAIN])
        self.patches = PatchSource(examples[:training], plan, settings, setup.device)
        unpainted = settings.model_copy(update={"painted_lesions": 0})
        self.held = replace(self.patches, examples=examples[training:], settings=unpainted)

        self.network = setup.start.build(lambda: Networks(plan)) if setup.start else Networks(plan)
        self.network.move_to(setup.device)
        self.optimisers = muon_and_adam(self.network, settings.learning_rate, weight_decay=0.04)

    def batch(self, random: np.random.Generator) -> Batch:
        coarse = [self.patches.coarse(random) for _ in range(COARSE_BATCH)]
        return coarse, [self.patches.fine(random) for _ in range(self.patches.settings.batch)]

    def step(self, batch: Batch, fraction: float) -> dict[str, float]:
        self.network.train(fraction < FREEZE_STATISTICS_AT)
        self.network.zero_grad()
        norms = [layer for layer in self.network.modules() if isinstance(layer, nn.BatchNorm3d)]
        # A short memory at first, while the weights still change fast.
        momentum = max(10 / (int(norms[0].num_batches_tracked or 0) + 10), 0.02)
        for norm in norms:
            norm.momentum = momentum

        coarse = forward(self.network.locator, batch[0])
        location, orientation = cross_entropy(*coarse)
        location = location + dice_loss(*(each[:, :1] for each in coarse))[0]
        torch.autograd.backward(location + 0.2 * orientation)

        fine = forward(self.network.refiner, batch[1])
        structures = 2 * cross_entropy(*fine) + dice_loss(*fine)
        torch.autograd.backward(structures.sum())

        for network in self.network.children():
            nn.utils.clip_grad_norm_(network.parameters(), 1)
        for optimiser in self.optimisers:
            optimiser.step()
        losses = dict(zip(self.patches.plan.structures, structures.tolist(), strict=True))
        return {"location": location.item(), "orientation": orientation.item(), **losses}

    def validate(self, network: Networks) -> tuple[Validation, Picture] | None:
        """Dice over the same patches each time, as a mean of the structures that they hold."""
        if not self.held.examples:
            return None
        random, sums, rows = np.random.default_rng(0), [], []
        for _ in range(VALIDATION_PATCHES * min(len(self.held.examples), 4)):
            patch = self.held.fine(random)
            found = (forward(network.refiner, [patch])[0][0] > 0) * patch.known
            truth = (patch.truth > 0.5) * patch.known
            sums.append(torch.stack([found * truth, found, truth]).flatten(2).sum(2))
            rows.append([overlaid(patch.inputs[0], masks) for masks in (0 * truth, found, truth)])
        shared, found, true = torch.stack(sums).sum(0)
        dice = (2 * shared / (found + true))[true > 0].mean().nan_to_num().item()
        return Validation(name="Dice", value=dice), sheet(rows[:2], ["Scan", "Model", "Truth"])

    def _read(self, cases: list[Case], progress: Progress) -> Iterator[tuple[Volume, LabelMap]]:
        for done, case in enumerate(cases):
            progress(done / len(cases), "Reading the scans")
            yield self.dataset.read(case)


def forward(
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


def overlaid(slices: torch.Tensor, masks: torch.Tensor) -> Picture:
    """The middle slice, seen from the feet."""
    middle = len(slices) // 2
    image = slices[middle].cpu().numpy()
    picture = np.dstack([np.interp(image, (image.min(), image.max() + 1e-6), (0, 255))] * 3)
    for label, mask in enumerate(masks[:, middle].cpu().numpy() > 0, start=1):
        picture[mask] += 0.4 * (colour_of(label) - picture[mask])
    return picture[::-1, ::-1].astype(np.uint8)
