"""LSD3K's table 1 and figure 5."""

import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, median
from typing import Any

import torch
from torch.utils.flop_counter import FlopCounterMode

from inference.experiments.findings import CURVES, Findings, Variant, budget_of
from inference.frames.collection import spread
from inference.frames.images import Picture, read_image, with_short_side
from inference.frames.sheets import sheet
from inference.models.device import best_device, describe
from inference.models.file import Model
from inference.progress import Progress, span
from inference.refusal import Refusal
from inference.smoke.dark_channel import DarkChannelPrior
from inference.smoke.desmoker import Desmoker
from inference.smoke.evaluation import held_out
from inference.smoke.networks import network_class
from inference.smoke.pairs import open_pairs
from inference.smoke.quality import Lpips, psnr, ssim
from inference.smoke.settings import TITLES, NetworkName
from inference.training.evaluation import figure

SIDE = 480
ON_CPU = {"aod-net": {"batch": 8, "crop": 128}, "griddehazenet": {"batch": 4, "crop": 96}}


def run(
    data: Path, out: Path, changes: dict[str, Any], most: int | None, progress: Progress
) -> Findings:
    pairs, unpaired = open_pairs(data)
    lpips, models = Lpips(), dict[NetworkName, Model]()
    for done, name in enumerate(names := [*list(TITLES)[1:], *list(TITLES)[:1]]):
        own = name == "viscera"
        variant = Variant(
            name,
            TITLES[name],
            "default" if own else name,
            {} if own else ON_CPU.get(name, {"batch": 1, "crop": 64}),
            {},
        )
        models[name] = variant.trained(
            "desmoking",
            data,
            out,
            changes,
            span(progress, 0.8 * done / len(names), 0.8 * (done + 1) / len(names)),
        )
    if not (
        held := held_out(pairs, [each for m in models.values() for each in m.card.trained_on], most)
    ):
        raise Refusal("No pair is held out to score on. The data needs more videos.")
    methods: dict[str, Callable[[Picture], Picture]] = {"Input": lambda picture: picture}
    methods["Dark channel prior"] = Desmoker(DarkChannelPrior()).still
    methods |= {TITLES[name]: Desmoker(model).still for name, model in models.items()}

    scores: dict[tuple[str, str], list[list[float]]] = defaultdict(list)
    by_grade: dict[tuple[str, str], list[float]] = defaultdict(list)
    rows, pictured = [], spread(held, 5)
    for done, pair in enumerate(held):
        progress(0.8 + 0.2 * done / len(held), "Scoring")
        smoky, clear = pair.read()
        true, row = lpips.features(clear), []
        for title, method in methods.items():
            started = time.perf_counter()
            row.append(result := method(smoky))
            taken_ms = 1000 * (time.perf_counter() - started)
            own_scores = [
                psnr(result, clear),
                ssim(result, clear),
                lpips.between(lpips.features(result), true),
                taken_ms,
            ]
            scores[pair.kind, title].append(own_scores)
            if grade := pair.smoky.row.get("grade"):
                by_grade[f"{pair.kind}, grade {grade}", title].append(own_scores[0])
        if pair in pictured:
            rows.append([*row, clear])
    for path in spread(unpaired, 3):
        rows.append([method(with_short_side(read_image(path), 192)) for method in methods.values()])

    tables = [_costs(models)]
    for kind in dict.fromkeys(kind for kind, _ in scores):
        tables.append(
            [[f"{kind}, {len(scores[kind, 'Input'])} pairs", "PSNR", "SSIM", "LPIPS", "ms a frame"]]
        )
        for title in methods:
            *qualities, times = zip(*scores[kind, title], strict=True)
            means = [
                figure(fmean(values), digits)
                for values, digits in zip(qualities, (2, 3, 3), strict=True)
            ]
            tables[-1].append(
                [title, *means, figure(None if title == "Input" else median(times), 0)]
            )
    if grades := sorted({grade for grade, _ in by_grade}):
        tables.append(
            [
                ["PSNR", *methods],
                *([g, *(figure(fmean(by_grade[g, t]), 1) for t in methods)] for g in grades),
            ]
        )
    notes = [
        f"On {describe(best_device())}. LPIPS is VGG's, at 224 pixels.",
        "FLOPs count a multiply-add as one.",
    ]
    for name, model in models.items():
        if model.card.runs[-1].still_improving is not False:
            notes.append(f"{TITLES[name]} was not trained to convergence, so its row is a floor.")
    return Findings(tables, notes, sheet(rows, [*methods, "Clear"], 160))


def _costs(models: dict[NetworkName, Model]) -> list[list[str]]:
    table = [
        [
            "",
            "Parameters",
            f"GFLOPs at {SIDE}²",
            "Training",
            "Validation PSNR, first to best",
            "Curve",
        ]
    ]
    for name, model in models.items():
        with torch.device("meta"), FlopCounterMode(display=False) as counter:
            network = network_class(name)().eval()
            network(torch.zeros(1, 3, SIDE, SIDE))
        run = model.card.runs[-1]
        values = [each.value for each in run.validations]
        table.append(
            [
                TITLES[name],
                f"{sum(weight.numel() for weight in network.parameters()):,}",
                figure(counter.get_total_flops() / 2e9, 2),
                budget_of(run),
                f"{values[0]:.1f} to {max(values):.1f}" if values else "–",
                CURVES[run.still_improving],
            ]
        )
    return table
