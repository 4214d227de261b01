"""The sliding window of the thesis's section 3.2.7."""

from collections.abc import Callable

import torch
from torch.nn import functional

WINDOW, MARGIN = 50, 15
SIDE = WINDOW + 2 * MARGIN
LEAST_LIVER_SHARE, LEAST_LESION_PIXELS = 0.25, 50
STRIDE = 25
"""Ours. With half a window, a lesion on one window's border is in the middle of another."""

BATCH = 16


def is_placed(liver: torch.Tensor) -> torch.Tensor:
    """For windows along the last two axes, without their margins."""
    return liver.sum((-2, -1)) >= LEAST_LIVER_SHARE * WINDOW**2


def is_positive(lesion: torch.Tensor) -> torch.Tensor:
    return lesion.sum((-2, -1)) >= LEAST_LESION_PIXELS


def detect(
    judge: Callable[[torch.Tensor], torch.Tensor],
    triples: torch.Tensor,
    liver: torch.Tensor,
    candidates: torch.Tensor,
) -> torch.Tensor:
    """For each of `candidates`, the highest logit of the windows over it; -inf without one.

    A window without candidates could change nothing, so it is not judged.
    """
    overhang = WINDOW - STRIDE

    def windows(values: torch.Tensor, margin: int = 0) -> torch.Tensor:
        padded = functional.pad(values, [overhang + margin, WINDOW - 1 + margin] * 2)
        side = WINDOW + 2 * margin
        return padded.unfold(-2, side, STRIDE).unfold(-2, side, STRIDE)

    wanted = is_placed(windows(liver)) & windows(candidates).any((-2, -1))
    seen, verdicts = windows(triples, MARGIN), torch.full_like(triples[:, 0], -torch.inf)
    for places in wanted.nonzero().split(BATCH) if wanted.any() else ():
        depths, rows, columns = places.T
        logits = judge(seen[depths, :, rows, columns])
        for (z, *corner), logit in zip(places.tolist(), logits.tolist(), strict=True):
            y, x = (slice(max(at * STRIDE - overhang, 0), (at + 1) * STRIDE) for at in corner)
            verdicts[z, y, x].clamp_(min=logit)
    return verdicts


def agreed(lesion: torch.Tensor, verdicts: torch.Tensor) -> torch.Tensor:
    """Figure 3.4: a lesion is kept only where both find it. Both are logits."""
    return lesion.where(verdicts > 0, -torch.inf)
