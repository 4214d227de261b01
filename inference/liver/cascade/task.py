"""The cascade as a task for the training loop."""

from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np
import torch
from torch import nn
from torchmetrics.functional.classification import binary_average_precision

from inference.frames.collection import spread
from inference.frames.images import Picture
from inference.frames.sheets import sheet
from inference.liver.cascade.examples import Examples
from inference.liver.cascade.loss import balanced_cross_entropy, positive_share
from inference.liver.cascade.networks import Networks, untrained
from inference.liver.cascade.plan import CascadePlan
from inference.liver.cascade.settings import CascadeSettings
from inference.liver.cascade.stages import Cascade
from inference.liver.cascade.tuning import tuned
from inference.models.card import Validation
from inference.networks.tensors import channels_last
from inference.progress import Progress
from inference.refusal import Refusal
from inference.segmentation.datasets.layouts import open_dataset
from inference.segmentation.training.patches import Patch
from inference.segmentation.training.task import forward, overlaid
from inference.splits import Split
from inference.training.task import Setup, Task
from inference.volumes.structures import LESION, LIVER, is_liver

NEW_LAYERS_RATE, VALIDATION_BATCHES = 10, 16
NEEDS = "The cascade learns from CT with the liver as label 1 and lesions as label 2."

Batch = dict[str, list[Patch]]
"""For each network, by its name."""


class CascadeTask(Task[Batch]):
    """The three networks share nothing, so each step trains them all, on examples of their own."""

    network: Networks

    def __init__(self, setup: Setup, settings: CascadeSettings) -> None:
        super().__init__()
        self.settings, self.dataset = settings, open_dataset(setup.data)
        if self.dataset.modality != "CT" or not is_liver(self.dataset.structures[:LESION]):
            found = f"{self.dataset.modality} of {', '.join(self.dataset.structures)}"
            raise Refusal(f"{NEEDS} This dataset is {found}.")
        start = setup.start
        self.plan = plan = (
            CascadePlan.of(start.card) if start else CascadePlan(**settings.model_dump())
        )
        self.architecture = plan.model_dump(mode="json")
        splits = self.dataset.split(settings.hold_out)
        self.validation_cases = splits[Split.VALIDATION]
        self.examples, self.held = (Examples(plan, setup.shelf, setup.device) for _ in range(2))
        self.trained_on = []
        for done, case in enumerate(cases := [*splits[Split.TRAIN], *self.validation_cases]):
            setup.progress(done / len(cases), "Reading the scans")
            scan, labels = self.dataset.read(case)
            self.trained_on += sorted(case.fingerprints(scan))
            examples = self.held if case in self.validation_cases else self.examples
            examples.add(scan, labels, "lesion" in case.labelled)
        if not self.examples.has_lesions:
            raise Refusal(f"{NEEDS} No training scan has a lesion.")
        livers = (each.mask(LIVER) for each in self.examples.scans)
        self.balance = {
            "liver": positive_share((liver, torch.ones_like(liver)) for liver in livers),
            "lesion": positive_share((e.mask(LESION), e.mask(LIVER)) for e in self.examples.livers),
            "detector": 0.5,  # Its batches are drawn half and half.
        }

        narrowing = plan.narrowing
        self.network = start.build(lambda: Networks(narrowing)) if start else untrained(narrowing)
        channels_last(self.network, setup.device)
        old, new = list[nn.Parameter](), list[nn.Parameter]()
        for name, weight in self.network.named_parameters():
            (old if ".backbone." in name else new).append(weight)
        # With so many weights, a CPU needs Adam fused. A GPU batches it by default.
        rate, fused = settings.learning_rate, setup.device.type == "cpu" or None
        self.optimisers = [
            torch.optim.Adam(old, rate, fused=fused),
            torch.optim.Adam(new, NEW_LAYERS_RATE * rate, fused=fused),
        ]

    def batch(self, random: np.random.Generator) -> Batch:
        return self._drawn(self.examples, random)

    def step(self, batch: Batch, fraction: float) -> dict[str, float]:
        self.network.train().zero_grad()
        losses = {}
        for name, patches in batch.items():
            network = self.network.get_submodule(name)
            logits, truth, counted = forward(network, patches)
            loss = balanced_cross_entropy(logits, truth, counted, self.balance[name])
            if name != "detector":
                # The fused output weighs as much as the side outputs together.
                loss = loss + balanced_cross_entropy(logits[0], truth, counted, self.balance[name])
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(network.parameters(), 1)
            losses[name] = loss.item()
        for optimiser in self.optimisers:
            optimiser.step()
        return losses

    def validate(self, network: Networks) -> tuple[Validation, Picture] | None:
        """Average precision on the same examples each time, since no threshold is chosen yet."""
        if not self.held.scans:
            return None
        random = np.random.default_rng(0)
        batches = [self._drawn(self.held, random) for _ in range(VALIDATION_BATCHES)]
        scores, rows = {}, []
        for name, first in batches[0].items():
            own = network.get_submodule(name)
            logits, truth, counted = map(
                torch.cat, zip(*_answers(own, [each[name] for each in batches]), strict=True)
            )
            if truth[counted].any():
                score = binary_average_precision(logits[counted].sigmoid(), truth[counted])
                scores[name] = score.item()
            if name != "detector":
                masks = torch.stack([torch.zeros_like(truth[0]), logits[0] > 0, truth[0]])
                rows.append([overlaid(first[0].inputs, (m & counted[0])[None]) for m in masks])
        value = fmean(scores.values() or [0])
        validation = Validation(name="Average precision", value=value, others=scores)
        return validation, sheet(rows, ["Scan", "Model", "Truth"])

    def finish(self, network: Networks, progress: Progress) -> None:
        if not (most := self.settings.tuning_scans):
            return
        scans = [self.dataset.read(case) for case in spread(self.validation_cases, most)]
        ours = tuned(Cascade(network, self.plan, self.examples.device), scans, progress)
        self.architecture = self.architecture | {"ours": ours.model_dump(mode="json")}

    def _drawn(self, examples: Examples, random: np.random.Generator) -> Batch:
        settings, each = self.settings, range(self.settings.batch)
        batch = {"liver": [examples.for_liver(settings.liver_crop, random) for _ in each]}
        if examples.livers:
            batch["lesion"] = [examples.for_lesions(settings.lesion_crop, random) for _ in each]
            batch["detector"] = [
                examples.for_detector(positive, random) for positive in (True, False) for _ in each
            ]
        return batch


def _answers(
    network: nn.Module, batches: Sequence[Sequence[Patch]]
) -> Iterator[tuple[torch.Tensor, torch.Tensor, torch.Tensor]]:
    for patches in batches:
        logits, truth, counted = forward(network, patches)
        fused = logits[0] if logits.ndim > truth.ndim else logits
        yield fused, truth >= 0.5, counted > 0
