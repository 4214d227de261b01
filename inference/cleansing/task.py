"""Tag suggestion as a task for the training loop."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from kornia.filters import gaussian_blur2d
from torch import nn
from torch.nn import functional

from inference.cleansing.network import TagNet
from inference.cleansing.settings import Architecture, CleansingSettings
from inference.cleansing.tags import DEFAULT_TAGS, MOST_TAGS, known_tags, parse_tags
from inference.frames.collection import Item, learnt_from, open_collection, spread
from inference.frames.images import Picture, resized
from inference.frames.sheets import sheet
from inference.models.card import Validation
from inference.models.device import mixed_precision
from inference.networks import mobilenet
from inference.networks.pretrained import pretrained
from inference.networks.tensors import as_batch, channels_last
from inference.refusal import Refusal
from inference.splits import Split
from inference.training.task import Setup, Task

Batch = tuple[torch.Tensor, torch.Tensor]
"""Frames, and each tag's truth, which is NaN where nobody has said."""

SMOOTHING = 0.02


class CleansingTask(Task[Batch]):
    network: TagNet

    def __init__(self, setup: Setup, settings: CleansingSettings) -> None:
        super().__init__()
        self.setup, self.settings = setup, settings
        items = [item for item in open_collection(setup.data) if "tags" in item.row]
        used = {tag for item in items for tag in parse_tags(item.row["tags"])}
        if not used:
            raise Refusal("No frame has a tag, so there is nothing to learn. Tag some first.")
        if start := setup.start:
            plan = Architecture.of(start.card)
            if new := used - set(plan.tags):
                raise Refusal(f"{start.card.name} has no tag {min(new)}. Train from scratch.")
            self.network = start.build(lambda: TagNet(len(plan.tags)))
        else:
            tags = [*DEFAULT_TAGS, *sorted(used - DEFAULT_TAGS.keys())]
            if len(tags) > MOST_TAGS:
                raise Refusal(f"The frames have {len(tags)} tags. A model takes {MOST_TAGS}.")
            plan, self.network = Architecture(tags=tags, side=settings.side), TagNet(len(tags))
            pretrained(self.network.backbone, mobilenet.IMAGENET_WEIGHTS)
        self.plan, self.architecture = plan, plan.model_dump()
        items = [item for item in items if known_tags(item.row, plan.tags)]
        self.trained_on = learnt_from(items)
        self.items = [item for item in items if item.split == Split.TRAIN]
        self.held = spread([item for item in items if item.split == Split.VALIDATION], 256)
        if not self.items:
            raise Refusal("Every tagged frame is held out, so none is left to train on.")
        for item in items:
            item.size()

        channels_last(self.network, setup.device)
        backbone = self.network.backbone
        if settings.frozen_stages:
            for early in (
                backbone.conv_stem,
                backbone.bn1,
                backbone.blocks[: settings.frozen_stages],
            ):
                early.requires_grad_(False)
        heads = [*self.network.everywhere.parameters(), *self.network.somewhere.parameters()]
        groups: list[dict[str, Any]] = [
            {"params": [weight for weight in backbone.parameters() if weight.requires_grad]},
            {"params": heads, "lr": 3 * settings.learning_rate},
        ]
        self.optimisers = [torch.optim.AdamW(groups, settings.learning_rate, weight_decay=0.05)]

    def batch(self, random: np.random.Generator) -> Batch:
        chosen = [
            self.items[at] for at in random.integers(len(self.items), size=self.settings.batch)
        ]
        frames = as_batch([self._varied(item, random) for item in chosen], self.setup.device)
        truth = self._truth(chosen)
        fit = frames[(truth == 0).all(1)]
        for frame, own in zip(frames, truth, strict=True):
            # With so few frames, the network would know each by its scene and not by its fault.
            if len(fit) and random.random() < self.settings.joined:
                frame.lerp_(fit[random.integers(len(fit))], _corner(frame, random))
            frame *= frame.new_tensor(
                np.exp(random.normal(0, 0.025, (3, 1, 1)) + random.normal(0, 0.1))
            )
            # Real examples of these two are few, and come from other kinds of operation.
            for tag, spoil in ("blur", _blurred), ("smoke", _veiled):
                if tag in self.plan.tags and random.random() < self.settings.simulated:
                    frame.copy_(spoil(frame, random))
                    own.fill_(torch.nan)[self.plan.tags.index(tag)] = 1
        return frames.clamp_(0, 1), truth

    def step(self, batch: Batch, fraction: float) -> dict[str, float]:
        frames, truth = batch
        # Batches are small, and ImageNet's statistics serve.
        self.network.train().backbone.eval()
        with mixed_precision(frames.device):
            logits, _ = self.network(frames)
        loss = _loss(logits, truth)
        self.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self.parameters(), 1)
        self.optimisers[0].step()
        return {"tags": loss.item()}

    def validate(self, network: TagNet) -> tuple[Validation, Picture] | None:
        if not self.held:
            return None
        side = self.plan.side
        pictures = [resized(self._picture(item), side, side) for item in self.held]
        parts = (
            as_batch(pictures[at : at + 8], self.setup.device) for at in range(0, len(pictures), 8)
        )
        logits = torch.cat([network(part)[0] for part in parts])
        ranked = [pictures[at] for at in logits.amax(1).argsort().tolist()]
        truth = self._truth(self.held)
        fit = (functional.logsigmoid(-logits) * ~truth.isnan()).sum(1)
        unfit = truth.nan_to_num().amax(1) > 0
        # The share of pairs of an unfit and a fit frame that are in the right order.
        auroc = (fit[unfit][:, None] < fit[~unfit]).float().mean().nan_to_num(0.5).item()
        picture = sheet([ranked[:4], ranked[-4:]], ["Fittest above, unfit below"], 144)
        return Validation(name="AUROC", value=auroc), picture

    def _truth(self, items: Sequence[Item]) -> torch.Tensor:
        known = [known_tags(item.row, self.plan.tags) for item in items]
        rows = [[float(each.get(tag, np.nan)) for tag in self.plan.tags] for each in known]
        return torch.tensor(rows, device=self.setup.device)

    def _picture(self, item: Item) -> Picture:
        side = self.plan.side * 9 // 7
        return self.setup.shelf.cached(item.name, lambda: resized(item.read(), side, side))

    def _varied(self, item: Item, random: np.random.Generator) -> Picture:
        """Cropped only a little, or the reason for a tag would be cut away."""
        picture, side = self._picture(item), self.plan.side
        top, bottom, left, right = random.integers(0, len(picture) // 14, 4)
        piece = resized(
            picture[top : len(picture) - bottom, left : len(picture) - right], side, side
        )
        return np.rot90(piece[:, :: random.choice([1, -1])], int(random.integers(4)))


def _loss(logits: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    """Each known tag, and the verdict that follows from them all."""
    known, truth = ~truth.isnan(), truth.nan_to_num()
    each = functional.binary_cross_entropy_with_logits(
        logits, truth * (1 - SMOOTHING), reduction="none"
    )
    log_fit = (functional.logsigmoid(-logits) * known).sum(1).clamp(max=-1e-6)
    unfit = truth.amax(1) * (1 - 2 * SMOOTHING) + SMOOTHING
    verdict = -(unfit * (-log_fit.expm1()).log() + (1 - unfit) * log_fit)
    return ((each * known).sum(1) + verdict).mean()


def _corner(frame: torch.Tensor, random: np.random.Generator) -> torch.Tensor:
    """A soft mask of up to two fifths of the frame, so that most faults outlast its replacement."""
    down, across = np.indices(frame.shape[1:]) / len(frame[0]) - 0.5
    turn = random.uniform(0, 2 * np.pi)
    beyond = across * np.cos(turn) + down * np.sin(turn) - random.uniform(0.1, 0.3)
    return frame.new_tensor((0.5 + 4 * beyond).clip(0, 1))


def _blurred(frame: torch.Tensor, random: np.random.Generator) -> torch.Tensor:
    across, down = (len(frame[0]) * random.uniform(0.008, 0.025, 2)).tolist()
    return gaussian_blur2d(frame[None], 21, (down, across))[0]


def _veiled(frame: torch.Tensor, random: np.random.Generator) -> torch.Tensor:
    cells = random.integers(3, 8)
    veil = frame.new_tensor(
        random.uniform(0.3, 0.6) * random.uniform(0.3, 1.3, (1, 1, cells, cells))
    )
    veil = functional.interpolate(veil, frame.shape[1:], mode="bicubic")[0].clamp(0, 0.9)
    light = frame.new_tensor(random.uniform(0.5, 0.85) * random.uniform(0.92, 1, (3, 1, 1)))
    return frame.lerp(light, veil * (frame.amax(0) > 0.05))
