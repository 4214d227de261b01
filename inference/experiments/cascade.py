"""The HoloLens thesis's chapter 3: what each stage adds, beside Viscera's own model."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch

from inference.evaluation.pictures import SOFT_TISSUE_HU, outlined
from inference.evaluation.scores import Match, dice, matches
from inference.evaluation.segmentation import unseen_cases
from inference.experiments.findings import CURVES, Findings, Variant
from inference.frames.collection import spread
from inference.frames.images import Picture
from inference.frames.sheets import sheet
from inference.intervals import as_text, over_patients
from inference.liver.cascade import kmeans
from inference.liver.cascade.plan import CascadePlan, Kernels
from inference.liver.cascade.segmenter import CascadeSegmenter
from inference.liver.cascade.stages import Cascade
from inference.liver.methods import segmenter_for
from inference.models.card import ModelCard
from inference.models.device import best_device, describe
from inference.models.file import load_model
from inference.progress import Progress, span
from inference.refusal import Refusal
from inference.segmentation.datasets.dataset import Case
from inference.segmentation.datasets.layouts import open_dataset
from inference.segmentation.segmenter import Segmenter
from inference.splits import Split
from inference.training.evaluation import Table, figure
from inference.volumes.geometry import bounding_box
from inference.volumes.structures import LESION, LIVER, colour_of
from inference.volumes.volume import LabelMap, Volume

PICTURED_SCANS, SIDE = 4, 256
NOTHING_HELD_OUT = "No patient is new to both the cascade and {}. The data needs more patients."
THESIS = [
    ["The thesis, on the LiTS test set", "Liver Dice", "Lesion Dice", "Seconds a scan"],
    ["Its whole cascade", "0.938", "0.586", "35 on a GTX 1080; 159 on a GTX 950M"],
]


@dataclass(frozen=True, eq=False)
class Attempt:
    title: str
    labels: LabelMap
    seconds: float
    seeks_lesions: bool


@dataclass(frozen=True)
class Result:
    patient: str
    seconds: float
    liver_dice: float | None
    lesion_dice: float | None
    real: list[Match]
    candidates: list[Match] | None
    """None where lesions were not sought, or are not labelled."""


def run(
    data: Path, out: Path, changes: dict[str, Any], most: int | None, progress: Progress
) -> Findings:
    changes, dataset = dict(changes), open_dataset(data)
    rival = segmenter_for(load_model(changes.pop("model", "liver")))
    dataset.check_fits(rival.plan)
    if not dataset.split(changes.get("hold_out"))[Split.TEST]:
        raise Refusal(NOTHING_HELD_OUT.format(rival.model.card.name))
    variant = Variant("cascade", "The cascade", changes.pop("preset", "default"), {}, {})
    model = variant.trained("cascade", data, out, changes, span(progress, 0, 0.8))
    cascade, seen = CascadeSegmenter(model).cascade, model.card.trained_on
    cases = unseen_cases(dataset, seen + rival.model.card.trained_on, span(progress, 0.8, 0.82))
    if not (cases := spread(cases, most)):
        raise Refusal(NOTHING_HELD_OUT.format(rival.model.card.name))

    results: dict[str, list[Result]] = defaultdict(list)
    rows, pictured = [], spread(cases, PICTURED_SCANS)
    for done, case in enumerate(cases):
        progress(0.82 + 0.18 * done / len(cases), f"Scoring scan {done + 1} of {len(cases)}")
        scan, truth = dataset.read(case)
        index, row = _telling_slice(truth), []
        for attempt in _attempts(scan, truth, cascade, rival):
            results[attempt.title].append(_scored(attempt, truth, case))
            row.append(_picture(scan, attempt.labels, index))
        if case in pictured:
            rows.append([*row, _picture(scan, truth, index)])
    tables = [_table(results, cases), THESIS, _ours(cascade.plan)]
    return Findings(tables, _notes(model.card), sheet(rows, [*results, "Truth"], SIDE))


@torch.inference_mode()
def _attempts(
    scan: Volume, truth: LabelMap, cascade: Cascade, rival: Segmenter
) -> Iterator[Attempt]:
    """Each is timed from the scan in memory to labels on its grid."""
    started = time.perf_counter()
    clusters = kmeans.clusters(scan, cascade.plan.window_hu)
    seconds = time.perf_counter() - started
    masks = (clusters == number for number in range(kmeans.K))
    best = max(masks, key=lambda mask: dice(truth.voxels > 0, mask) or 0)
    yield Attempt("K-means", LabelMap(best.view(np.uint8), scan.voxel_to_world), seconds, False)

    so_far, started = 0.0, time.perf_counter()
    for title, outline in cascade.stages(scan):
        so_far += (reached := time.perf_counter()) - started
        labels = outline.labels(scan)
        seconds = so_far + time.perf_counter() - reached
        yield Attempt(title, labels, seconds, outline.lesion is not None)
        started = time.perf_counter()

    labels = rival.refine(scan, rival.locate(scan))
    seconds, title = time.perf_counter() - started, f"Viscera: {rival.model.card.name}"
    yield Attempt(title, labels, seconds, "lesion" in rival.plan.structures)


def _scored(attempt: Attempt, truth: LabelMap, case: Case) -> Result:
    box = bounding_box(truth.voxels | attempt.labels.voxels) or (slice(0, 1),) * 3
    true, found = truth.voxels[box], attempt.labels.voxels[box]
    liver = dice(true > 0, found > 0)
    if not attempt.seeks_lesions or "lesion" not in case.labelled:
        return Result(case.patient, attempt.seconds, liver, None, [], None)
    real, candidates = true == LESION, found == LESION
    return Result(
        case.patient,
        attempt.seconds,
        liver,
        dice(real, candidates),
        matches(real, candidates, truth.spacing_mm),
        matches(candidates, real, truth.spacing_mm),
    )


def _table(results: dict[str, list[Result]], cases: list[Case]) -> Table:
    patients = sorted({case.patient for case in cases})

    def per_case(own: list[Result], name: str) -> str:
        values = [[getattr(r, name) for r in own if r.patient == each] for each in patients]
        known = [[value for value in scans if value is not None] for scans in values]
        return as_text(over_patients(known, fmean), 3)

    held = f"Held out: {_counted(len(cases), 'scan')} of {_counted(len(patients), 'patient')}"
    table = [[held, "Liver Dice", "Lesion Dice", "Lesions found", "False ones", "Seconds a scan"]]
    for title, own in results.items():
        real = [match.matched for each in own for match in each.real]
        false = sum(not match.matched for each in own for match in each.candidates or [])
        sought = any(each.candidates is not None for each in own)
        table.append(
            [
                title,
                per_case(own, "liver_dice"),
                per_case(own, "lesion_dice"),
                *([f"{sum(real)} of {len(real)}", str(false)] if sought else ["–", "–"]),
                figure(fmean(each.seconds for each in own), 1),
            ]
        )
    return table


def _ours(plan: CascadePlan) -> Table:
    ours = plan.ours

    def kernels(each: Kernels) -> str:
        return ", ".join(f"{name} {value:g}" for name, value in each)

    scans = ours.chosen_on_scans
    origin = f"Chosen on {_counted(scans, 'validation scan')}" if scans else "Defaults"
    return [
        ["Ours, not the thesis's", origin],
        ["Liver threshold, as a logit", f"{ours.liver_threshold:g}"],
        ["Slices kept", f"within {ours.kept_sigmas:g} σ"],
        ["Lesion threshold", f"{ours.lesion_threshold:g}"],
        ["Detector threshold", f"{ours.detector_threshold:g}"],
        ["The liver's CRF", kernels(ours.liver_field)],
        ["The lesions' CRF", kernels(ours.lesion_field)],
    ]


def _notes(card: ModelCard) -> list[str]:
    last = card.runs[-1]
    return [
        f"Dice is per case, with 95% intervals over patients. Timed on {describe(best_device())}.",
        "K-means cannot say which cluster is the liver, so it is given the one that scores best.",
        f"The cascade had {last.steps:,} steps. Its curve is {CURVES[last.still_improving]}.",
        "The bundled liver model learnt from compressed copies of some LiTS scans, which cannot be "
        "recognised in the originals. On LiTS itself its row may lean high.",
    ]


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _telling_slice(truth: LabelMap) -> int:
    """The one with the most lesion, or else the most liver."""
    lesion, liver = (np.sum(m, axis=(0, 1)) for m in (truth.voxels == LESION, truth.voxels > 0))
    return int((lesion if lesion.any() else liver).argmax())


def _picture(scan: Volume, labels: LabelMap, index: int) -> Picture:
    box = slice(0, None), slice(0, None), slice(index, index + 1)
    own = labels.voxels[box]
    masks = [(own > 0, colour_of(LIVER)), (own == LESION, colour_of(LESION))]
    return outlined(scan.cropped(box), SOFT_TISSUE_HU, 0, masks, width=SIDE)
