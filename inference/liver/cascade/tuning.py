"""Choose the values that the thesis leaves out, by Dice per case on validation scans."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import prod
from statistics import fmean
from typing import TypeVar

import numpy as np
import torch

from inference.liver.cascade import detector, field
from inference.liver.cascade.plan import Kernels, Ours
from inference.liver.cascade.stages import Cascade, Outline
from inference.progress import Progress, span
from inference.segmentation.resampling import Axes, axes_of, resample
from inference.volumes.masks import Mask
from inference.volumes.structures import LESION
from inference.volumes.volume import LabelMap, Volume

THRESHOLDS = [step / 2 for step in range(-2, 13)]
DETECTOR_THRESHOLDS = range(-4, 5)
KEPT_SIGMAS = 4, 3.5, 3, 2.5, 2
STAGE = "Choosing thresholds and the CRF on validation scans"

_WEIGHTS, _SIGMAS_INT = (0.5, 2, 4, 8), (0.05, 0.1, 0.2)
_RANGES = {"smoothness": _WEIGHTS, "appearance": _WEIGHTS, "sigma_int": _SIGMAS_INT}
LIVER_FIELDS = _RANGES | {"sigma_pos_mm": (3, 6), "sigma_bil_mm": (10, 20, 40)}
LESION_FIELDS = _RANGES | {"sigma_pos_mm": (1.5, 2.5), "sigma_bil_mm": (3, 5, 8)}
"""Shorter in range, as the thesis says."""

Choice = TypeVar("Choice")


@dataclass(frozen=True, eq=False)
class Truth:
    """One structure of one scan, on an outline's grid."""

    shares: torch.Tensor
    voxels: float
    """Of that grid's size. It counts those that the grid does not reach."""

    @classmethod
    def of(cls, mask: Mask, labels: LabelMap, axes: Axes, device: torch.device) -> "Truth":
        values = torch.from_numpy(mask.T.astype(np.float32)).to(device)
        scale = labels.spacing_mm.prod() / prod(axis.step_mm for axis in axes)
        return cls(resample(values, axes_of(labels), axes), float(mask.sum() * scale))

    def dice(self, logits: torch.Tensor) -> float:
        found = logits > 0
        return float(2 * (self.shares * found).sum() / (found.sum() + self.voxels))


@torch.inference_mode()
def tuned(cascade: Cascade, scans: Sequence[tuple[Volume, LabelMap]], progress: Progress) -> Ours:
    """Each stage in turn, on the output of those before it. Without lesions, theirs stay."""
    if not (scans := [(scan, labels) for scan, labels in scans if labels.voxels.any()]):
        return cascade.plan.ours
    ours, outlines = _for_liver(cascade, scans, span(progress, 0, 0.6))
    having = [
        (outline, Truth.of(mask, labels, outline.axes, cascade.device))
        for outline, (_, labels) in zip(outlines, scans, strict=True)
        if (mask := labels.voxels == LESION).any()
    ]
    return _for_lesions(cascade, ours, having, span(progress, 0.6, 1)) if having else ours


def _for_liver(
    cascade: Cascade, scans: Sequence[tuple[Volume, LabelMap]], progress: Progress
) -> tuple[Ours, list[Outline]]:
    def truths(outlines: list[Outline]) -> list[Truth]:
        pairs = zip(scans, outlines, strict=True)
        return [Truth.of(own.voxels > 0, own, o.axes, cascade.device) for (_, own), o in pairs]

    raw = []
    for done, (scan, _) in enumerate(scans):
        progress(0.2 * done / len(scans), STAGE)
        raw.append(cascade.liver(scan))

    ours, whole = cascade.plan.ours, truths(raw)

    def trimmed(threshold: float, sigmas: float) -> list[Outline]:
        return [replace(o, liver=o.liver - threshold).less_stray_slices(sigmas) for o in raw]

    threshold = _best(THRESHOLDS, lambda each: (o.liver - each for o in raw), whole)
    sigmas = _best(KEPT_SIGMAS, lambda each: (o.liver for o in trimmed(threshold, each)), whole)
    pairs = zip(scans, trimmed(threshold, sigmas), strict=True)
    outlines = [cascade.cropped(scan, outline) for (scan, _), outline in pairs]
    kernels = _best_field(
        ours.liver_field,
        LIVER_FIELDS,
        [(outline, outline.liver) for outline in outlines],
        truths(outlines),
        span(progress, 0.25, 1),
    )
    chosen = {"liver_threshold": threshold, "kept_sigmas": sigmas, "liver_field": kernels}
    return ours.model_copy(update=chosen | {"chosen_on_scans": len(scans)}), outlines


def _for_lesions(
    cascade: Cascade, ours: Ours, scans: Sequence[tuple[Outline, Truth]], progress: Progress
) -> Ours:
    outlines, truths = zip(*scans, strict=True)
    raw = []
    for done, outline in enumerate(outlines):
        progress(0.3 * done / len(scans), STAGE)
        raw.append(cascade.lesions(outline))
    threshold = _best(THRESHOLDS, lambda each: (logits - each for logits in raw), truths)
    lesions = [logits - threshold for logits in raw]
    verdicts = [cascade.verdicts(*pair) for pair in zip(outlines, lesions, strict=True)]

    def agreed(least: float) -> list[torch.Tensor]:
        return [detector.agreed(own, v - least) for own, v in zip(lesions, verdicts, strict=True)]

    least = _best(DETECTOR_THRESHOLDS, agreed, truths)
    unaries = list(zip(outlines, agreed(least), strict=True))
    kernels = _best_field(ours.lesion_field, LESION_FIELDS, unaries, truths, span(progress, 0.4, 1))
    chosen = {"lesion_threshold": threshold, "detector_threshold": least, "lesion_field": kernels}
    return ours.model_copy(update=chosen)


def _mean_dice(results: Iterable[torch.Tensor], truths: Sequence[Truth]) -> float:
    return fmean(truth.dice(logits) for logits, truth in zip(results, truths, strict=True))


def _best(
    choices: Iterable[Choice],
    results: Callable[[Choice], Iterable[torch.Tensor]],
    truths: Sequence[Truth],
) -> Choice:
    return max(choices, key=lambda choice: _mean_dice(results(choice), truths))


def _best_field(
    kernels: Kernels,
    ranges: Mapping[str, Sequence[float]],
    unaries: Sequence[tuple[Outline, torch.Tensor]],
    truths: Sequence[Truth],
    progress: Progress,
) -> Kernels:
    """One parameter at a time: all their combinations would take hours."""

    @cache
    def score(tried: Kernels) -> float:
        fields = (field.refined(logits, o.image, o.axes, tried) for o, logits in unaries)
        return _mean_dice(fields, truths)

    for done, (name, values) in enumerate(ranges.items()):
        progress(done / len(ranges), STAGE)
        kernels = max((kernels.model_copy(update={name: value}) for value in values), key=score)
    return kernels
