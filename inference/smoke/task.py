"""Smoke removal as a task for the training loop."""

from collections import defaultdict
from statistics import fmean

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from inference.frames.collection import learnt_from, spread
from inference.frames.images import Picture, resized, with_short_side
from inference.frames.sheets import sheet
from inference.models.card import Validation
from inference.models.device import mixed_precision
from inference.networks.tensors import as_batch, channels_last
from inference.refusal import Refusal
from inference.smoke.desmoker import Desmoker
from inference.smoke.networks import network_class
from inference.smoke.networks.veil import VeilNet
from inference.smoke.pairs import Pair, open_pairs
from inference.smoke.quality import psnr
from inference.smoke.settings import Architecture, DesmokingSettings
from inference.splits import Split
from inference.training.muon import muon_and_adam
from inference.training.task import Setup, Task

Batch = tuple[torch.Tensor, torch.Tensor, torch.Tensor]
"""Smoky frames, clear frames, and whether each has any smoke."""

VALIDATION_PAIRS = 8


class DesmokingTask(Task[Batch]):
    def __init__(self, setup: Setup, settings: DesmokingSettings) -> None:
        super().__init__()
        self.setup, self.settings = setup, settings
        pairs, _ = open_pairs(setup.data)
        self.trained_on = learnt_from([pair.smoky for pair in pairs])
        self.sets, self.validation_sets = (
            _by_kind(pairs, split) for split in (Split.TRAIN, Split.VALIDATION)
        )
        if not self.sets:
            raise Refusal("Every pair is held out, so none is left to train on.")
        start = setup.start
        architecture = (
            Architecture.of(start.card) if start else Architecture(network=settings.network)
        )
        self.architecture, kind = architecture.model_dump(), network_class(architecture.network)
        self.network = start.build(kind) if start else kind()
        channels_last(self.network, setup.device)
        self.optimisers = (
            muon_and_adam(self.network, settings.learning_rate, weight_decay=0.02)
            if settings.optimiser == "muon"
            else [torch.optim.Adam(self.network.parameters(), settings.learning_rate)]
        )

    def batch(self, random: np.random.Generator) -> Batch:
        count, device = self.settings.batch, self.setup.device
        smoky, clear = as_batch([self._piece(random) for _ in range(count)], device).chunk(2, 1)

        def each(values: np.ndarray) -> torch.Tensor:
            return torch.tensor(values, dtype=torch.float32, device=device).view(count, -1, 1, 1)

        strength = np.where(random.random(count) < 0.6, 1, random.uniform(0.4, 1.2, count))
        strength *= random.random(count) >= self.settings.clear_share
        # Other cameras and lamps, so that no one operation's colour is taken for smoke.
        tint = each(
            np.exp(random.normal(0, 0.07, (count, 3)) + random.uniform(-0.3, 0.1, (count, 1)))
        )
        tint = tint.lerp(torch.ones_like(tint), each(random.random(count) < 0.4))
        smoky, clear = (
            (tint * frame).clamp(0, 1) for frame in (clear.lerp(smoky, each(strength)), clear)
        )
        return smoky, clear, ((smoky - clear).abs().mean((1, 2, 3)) > 0.004).float()

    def step(self, batch: Batch, fraction: float) -> dict[str, float]:
        smoky, clear, has_smoke = batch
        losses = {}
        with mixed_precision(smoky.device):
            if isinstance(self.network, VeilNet):
                result, logit = self.network.lifted(smoky)
                losses["detection"] = 0.02 * functional.binary_cross_entropy_with_logits(
                    logit, has_smoke
                )
            else:
                result = self.network(smoky)
        # Overshooting black or white does no harm, since results are clipped.
        result = result + (result.clamp(0, 1) - result).detach()
        # The root of each frame's error: PSNR counts a thin veil as much as a thick one.
        losses["error"] = ((result.float() - clear).square().mean((1, 2, 3)) + 1e-5).sqrt().mean()
        self.zero_grad()
        torch.autograd.backward(torch.stack(list(losses.values())).sum())
        nn.utils.clip_grad_norm_(self.parameters(), 1)
        for optimiser in self.optimisers:
            optimiser.step()
        return {name: loss.item() for name, loss in losses.items()}

    def validate(self, network: nn.Module) -> tuple[Validation, Picture] | None:
        desmoker, means, rows = Desmoker(network), [], []
        whole, side = self.settings.whole_frames, self.settings.crop
        for pairs in self.validation_sets:
            scores = []
            for pair in spread(pairs, VALIDATION_PAIRS * (3 if whole else 1)):
                halves = np.split(self._both(pair), 2, axis=2)
                smoky, clear = (
                    np.ascontiguousarray(each if whole else _middle(each, side)) for each in halves
                )
                scores.append(psnr(result := desmoker.still(smoky), clear))
            means.append(fmean(scores))
            rows.append([smoky, result, clear])
        if not means:
            return None
        return Validation(name="PSNR", value=fmean(means)), sheet(rows, ["Smoky", "Model", "Clear"])

    def _both(self, pair: Pair) -> Picture:
        """Smoky and clear as six channels."""

        def load() -> Picture:
            frames, side = pair.read(), self.settings.crop
            shortest = min(frames[0].shape[:2])
            side = round(1.25 * side) if self.settings.whole_frames else max(side, shortest)
            return np.dstack([with_short_side(frame, side) for frame in frames])

        return self.setup.shelf.cached(pair.clear, load)

    def _piece(self, random: np.random.Generator) -> Picture:
        pairs, side = self.sets[random.integers(len(self.sets))], self.settings.crop
        both = self._both(pairs[random.integers(len(pairs))])
        shortest = min(both.shape[:2])
        cut = round(shortest * random.uniform(0.75, 1)) if self.settings.whole_frames else side
        top, left = (random.integers(extent - cut + 1) for extent in both.shape[:2])
        halves = np.split(both[top : top + cut, left : left + cut], 2, axis=2)
        piece = np.dstack([resized(half, side, side) for half in halves])
        return np.rot90(piece[:, :: random.choice([1, -1])], int(random.integers(4)))


def _by_kind(pairs: list[Pair], split: Split) -> list[list[Pair]]:
    kinds = defaultdict(list)
    for pair in pairs:
        if pair.smoky.split == split:
            kinds[pair.kind].append(pair)
    return list(kinds.values())


def _middle(picture: Picture, side: int) -> Picture:
    """The published networks are too slow to validate on whole frames."""
    top, left = ((extent - side) // 2 for extent in picture.shape[:2])
    return picture[top : top + side, left : left + side]
