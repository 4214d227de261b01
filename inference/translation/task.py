"""CycleGAN, tempCycleGAN and Viscera's one-way translator, as one task for the training loop."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import nn

from inference.frames.collection import Item, learnt_from, spread
from inference.frames.images import Picture, square
from inference.frames.motion import flow_back, matched, places
from inference.frames.sheets import sheet
from inference.models.card import Validation
from inference.models.device import mixed_precision
from inference.networks.tensors import as_batch, channels_last
from inference.refusal import Refusal
from inference.splits import Split
from inference.training.muon import muon_and_adam
from inference.training.task import Setup, Task
from inference.translation import losses
from inference.translation.direction import Direction, generator_inputs
from inference.translation.domain import Run, open_side, piece, runs_of
from inference.translation.generators import make_generator
from inference.translation.realism import Realism, fid, kid
from inference.translation.settings import Architecture, TranslationSettings
from inference.translation.translator import Translator


@dataclass(frozen=True)
class Batch:
    source: list[torch.Tensor]
    target: list[torch.Tensor]
    """Consecutive frames, oldest first."""

    motion: tuple[torch.Tensor, torch.Tensor] | None
    """Where each pixel of the source's last frame was in the one before, and if that holds."""


class TranslationTask(Task[Batch]):
    def __init__(self, setup: Setup, settings: TranslationSettings) -> None:
        super().__init__()
        self.plan = (
            Architecture.of(setup.start.card)
            if setup.start
            else Architecture(**settings.model_dump())
        )
        settings = type(settings).parse(settings.model_dump() | self.plan.model_dump())
        self.setup, self.settings, self.architecture = setup, settings, self.plan.model_dump()
        self.length = 3 if self.plan.frames > 1 else 2 if settings.steadiness_weight else 1
        source, target = (
            open_side(setup.data, "source"),
            open_side(setup.data, "target", settings.cleansed),
        )
        self.trained_on = learnt_from([*source, *target])
        self.source, self.held_source = self._load(source, settings.source_interval_s)
        self.target, self.held_target = self._load(target, settings.target_interval_s)
        if settings.epochs:
            samples = max(len(self.source), len(self.target))
            self.default_steps = max(round(settings.epochs * samples / settings.batch), 1)

        def generator() -> nn.Module:
            return make_generator(self.plan)

        self.network = setup.start.build(generator) if setup.start else generator()
        generators = [self.network, *([generator()] if settings.cycle_weight else [])]
        self.ways = [Direction(each, settings) for each in generators]
        self.directions = nn.ModuleList(self.ways)
        channels_last(self, setup.device)
        judges = [w for way in self.ways for w in way.critics.parameters() if w.requires_grad]
        making, rate = nn.ModuleList(generators), settings.learning_rate
        self.optimisers = [
            *(
                muon_and_adam(making, rate, weight_decay=0.01, momentum=0.8)
                if settings.optimiser == "muon"
                else [torch.optim.Adam(making.parameters(), rate, betas=(0.5, 0.999))]
            ),
            torch.optim.Adam(
                judges, rate / 2 if settings.optimiser == "muon" else rate, betas=(0.5, 0.999)
            ),
        ]

    def batch(self, random: np.random.Generator) -> Batch:
        settings, device = self.settings, self.setup.device
        source, target = (
            [
                piece(runs[at], settings.crop, self.length, random)
                for at in random.integers(len(runs), size=settings.batch)
            ]
            for runs in (self.source, self.target)
        )
        motion = None
        if settings.steadiness_weight:
            flows = [flow_back(run[-1], run[-2]) for run in source]
            holds = [
                matched(run[-1], run[-2], flow) for run, flow in zip(source, flows, strict=True)
            ]
            motion = (
                torch.from_numpy(np.stack([places(flow) for flow in flows])).to(device),
                torch.from_numpy(np.stack(holds)).to(device),
            )
        sources, targets = (
            [as_batch(frames, device) for frames in zip(*runs, strict=True)]
            for runs in (source, target)
        )
        return Batch(sources, targets, motion)

    def step(self, batch: Batch, fraction: float) -> dict[str, float]:
        """The virtual-to-real paper's equation 3, with whichever other terms have a weight."""
        settings = self.settings
        sides = [
            generator_inputs(frames, settings.temporal) for frames in (batch.source, batch.target)
        ]
        terms: dict[str, torch.Tensor] = {}

        def add(name: str, weight: float, loss: torch.Tensor) -> None:
            terms[name] = terms.get(name, 0) + weight * loss

        with mixed_precision(self.setup.device):
            for number, way in enumerate(self.ways):
                given, real = sides[number], sides[1 - number]
                made = way(given)
                fooling, judging = way.contest(made, real)
                add("generator", 1, fooling)
                add("critic", 1, judging)
                if settings.cycle_weight:
                    returned = self.ways[1 - number](made.runs)
                    add(
                        "cycle",
                        settings.cycle_weight,
                        losses.cycle(torch.cat(returned.runs), torch.cat(given)),
                    )
                if settings.temporal == "pairs":
                    # Both runs give the middle frame, and must agree on it.
                    earlier, later = made.runs
                    add(
                        "matching",
                        settings.matching_weight,
                        losses.cycle(earlier[:, 3:], later[:, :3]),
                    )
                if number:
                    continue
                result, source = made.of_interest[-1], batch.source[-1]
                if settings.shading_weight:
                    add("shading", settings.shading_weight, losses.shading(result, source))
                if settings.edge_weight:
                    add("edges", settings.edge_weight, losses.lost_edges(result, source))
                if batch.motion:
                    before = made.of_interest[-2] if len(made.runs) > 1 else made.runs[0][:, 3:6]
                    add(
                        "flicker",
                        settings.steadiness_weight,
                        losses.unsteadiness(before, result, *batch.motion),
                    )
        self.zero_grad()
        torch.autograd.backward(torch.stack(list(terms.values())).sum())
        for optimiser in self.optimisers:
            optimiser.step()
        return {name: term.item() for name, term in terms.items()}

    def validate(self, network: nn.Module) -> tuple[Validation, Picture] | None:
        translator, side = Translator((network, self.plan)), self.plan.side
        results = [square(translator.still(run[-1]), side) for run in self.held_source]
        realism, real = self._judge
        made = realism.features(results)
        sources = [run[-1] for run in spread(self.held_source, 4)]
        picture = sheet([sources, spread(results, 4)], ["Source above, result below"], 160)
        return Validation(
            name="KID",
            value=kid(made, real),
            higher_is_better=False,
            others={"FID": fid(made, real)},
        ), picture

    @cached_property
    def _judge(self) -> tuple[Realism, torch.Tensor]:
        realism = Realism()
        return realism, realism.features([run[-1] for run in self.held_target])

    def _load(self, items: Sequence[Item], interval_s: float) -> tuple[list[Run], list[Run]]:
        """Runs to train on and to validate on. With too few of the second, the first serve."""
        runs: dict[Split, list[Run]] = {Split.TRAIN: [], Split.VALIDATION: []}
        used = [item for item in items if item.split in runs]
        for item, run in runs_of(used, self.plan.side, interval_s, self.length):
            self.setup.progress(0, "Reading the frames")
            runs[item.split].append([self.setup.shelf.keep(frame) for frame in run])
        training, held = runs.values()
        if len(training) < 2:
            raise Refusal("The source and the target each need two or more frames to train on.")
        return training, spread(
            held if len(held) >= 8 else training, self.settings.validation_frames
        )
