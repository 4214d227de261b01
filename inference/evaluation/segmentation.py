"""Score a segmentation model on the patients of a dataset that it has never seen."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from inference.evaluation.pictures import worst_slice
from inference.evaluation.scores import matches, overlap
from inference.evaluation.summary import CaseScores, Summary
from inference.frames.collection import spread
from inference.frames.images import Picture
from inference.liver.analysis import analyse
from inference.liver.methods import segmenter_for
from inference.models.file import Model
from inference.progress import Progress, span
from inference.refusal import Refusal
from inference.segmentation.datasets.dataset import Case, Dataset
from inference.segmentation.datasets.layouts import open_dataset
from inference.segmentation.intensity import window_for
from inference.segmentation.segmenter import Segmenter
from inference.training.evaluation import MOST_PICTURES, CaseResult, Evaluation
from inference.volumes.geometry import bounding_box
from inference.volumes.structures import structure_mask
from inference.volumes.volume import LabelMap

WORST_PICTURES = 3
Pictures = dict[int, list[tuple[float, Picture]]]
"""For each label, its worst scans' Dice and pictures."""


def evaluate(model: Model, data: Path, progress: Progress, most: int | None) -> Evaluation | None:
    segmenter, dataset = segmenter_for(model), open_dataset(data)
    dataset.check_fits(segmenter.plan)
    unseen = unseen_cases(dataset, model.card.trained_on, span(progress, 0, 0.2))
    if not (cases := spread(unseen, most)):
        return None

    scores, results = [], []
    worst: Pictures = defaultdict(list)
    for done, case in enumerate(cases):
        progress(0.2 + 0.8 * done / len(cases), f"Scoring scan {done + 1} of {len(cases)}")
        own, views = _score(case, dataset, segmenter, worst)
        scores.append(own)
        dice = {f"Dice, {name}": each.dice for name, each in own.structures.items() if each.true_ml}
        picture = np.hstack(views) if views and done < MOST_PICTURES else None
        results.append(CaseResult(case.name, dice, picture))
    pictures = {
        f"label-{label}-worst-{rank}": picture
        for label, ranked in worst.items()
        for rank, (_, picture) in enumerate(ranked, start=1)
    }
    summed, details = Summary(scores), [each.model_dump() for each in scores]
    return Evaluation(summed.summary, summed.headline, summed.tables, results, pictures, details)


def unseen_cases(dataset: Dataset, trained_on: list[str], progress: Progress) -> list[Case]:
    """Of the patients none of whose scans has been learnt from."""
    seen, known = set(), set(trained_on)
    for done, case in enumerate(dataset.cases):
        progress(done / len(dataset.cases), "Setting training patients aside")
        if case.patient not in seen and case.fingerprints(dataset.read(case)[0]) & known:
            seen.add(case.patient)
    return [case for case in dataset.cases if case.patient not in seen]


def _score(
    case: Case, dataset: Dataset, segmenter: Segmenter, worst: Pictures
) -> tuple[CaseScores, list[Picture]]:
    """With the worst slice of each structure."""
    views = []
    scan, truth = dataset.read(case)
    scores = CaseScores(
        case=case.name,
        patient=case.patient,
        refusal=None,
        structures={},
        real_lesions=[],
        candidates=[],
    )
    try:
        found = analyse(scan, segmenter).labels
    except Refusal as refusal:
        found, scores.refusal = LabelMap.empty_like(scan), str(refusal)
    box = bounding_box(truth.voxels | found.voxels) or (slice(0, 1),) * 3
    structures = segmenter.plan.structures
    for label, name in enumerate(structures, start=1):
        if name not in case.labelled:
            continue
        masks = [structure_mask(each.voxels, label, structures) for each in (truth, found)]
        real, predicted = (mask[box] for mask in masks)
        scores.structures[name] = result = overlap(real, predicted, scan.spacing_mm)
        if name == "lesion":
            scores.real_lesions = matches(real, predicted, scan.spacing_mm)
            scores.candidates = matches(predicted, real, scan.spacing_mm)
        if result.true_ml:
            title = f"{case.name}: {name}, Dice {result.dice:.3f}"
            picture = worst_slice(scan, window_for(scan, segmenter.plan), masks[0], masks[1], title)
            views.append(picture)
            ranked = sorted([*worst[label], (result.dice, picture)], key=lambda each: each[0])
            worst[label] = ranked[:WORST_PICTURES]
    return scores, views
