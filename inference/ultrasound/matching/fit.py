"""The best pose near a first guess, and whether to believe it."""

import numpy as np

from inference.progress import Progress, silent
from inference.refusal import Refusal
from inference.ultrasound.drawing import Fit
from inference.ultrasound.matching.patches import SIDE, Patches, surroundings
from inference.ultrasound.matching.refinement import Likeness
from inference.ultrasound.matching.search import DISTINCT_MM, promising_moves
from inference.volumes.geometry import Affine
from inference.volumes.volume import Volume

CANDIDATES, RESAMPLES, FEWEST_PATCHES = 24, 8, 6
LEAST_EXPLAINED, LEAST_LEAD, MOST_SPREAD_MM = 0.07, 1.2, 1.5
ZYX = np.eye(4)[[2, 1, 0, 3]]


def match(
    echoes: Volume, start: Affine, scan: Volume, free_scale: bool, progress: Progress = silent
) -> tuple[Affine, Fit]:
    """From the space of `echoes`, which are `STEP_MM` apart, to the scan's. `start` is a guess."""
    patches, on_scan = Patches.of(echoes), start @ echoes.voxel_to_world
    if len(patches.echoes) < FEWEST_PATCHES or not patches.echoes.any():
        raise Refusal("The ultrasound shows too little to match: less than about 4 by 4 cm.")
    progress(0, "Searching the CT")
    around = surroundings(scan, on_scan, echoes.shape)
    moves = promising_moves(patches, around, CANDIDATES)
    progress(0.5, "Refining the fit")
    likeness = Likeness(patches, around, free_scale)
    peaks = [likeness.climbed(move, steps=12) for move in moves]
    explained, best = likeness.climbed(max(peaks, key=lambda peak: peak[0])[1], steps=20)
    rivals = [share for share, move in peaks if patches.apart_mm(move, best) > DISTINCT_MM]
    lead = explained / max([*rivals, explained / 3, 1e-6])
    spread_mm = _spread_mm(likeness, best)
    doubts = {
        "The CT explains too little of what the ultrasound shows.": explained < LEAST_EXPLAINED,
        "Another place in the CT fits almost as well.": lead < LEAST_LEAD,
        "Parts of the ultrasound disagree on where it lies.": spread_mm > MOST_SPREAD_MM,
    }
    fit = Fit(
        explained=explained,
        lead=lead,
        spread_mm=spread_mm,
        landmarks_mm=None,
        doubts=[doubt for doubt, raised in doubts.items() if raised],
    )
    return on_scan @ ZYX @ best @ ZYX @ np.linalg.inv(echoes.voxel_to_world), fit


def _spread_mm(likeness: Likeness, best: Affine) -> float:
    """A Bayesian bootstrap. Patches that overlap are weighted as one."""
    patches, random = likeness.patches, np.random.default_rng(0)
    _, blocks = np.unique(patches.corners // (SIDE * 3 // 2), axis=0, return_inverse=True)
    weights = random.standard_exponential((RESAMPLES, blocks.max() + 1), np.float32)[:, blocks]
    gaps_mm = [patches.apart_mm(best, likeness.climbed(best, 12, each)[1]) for each in weights]
    return float(np.sqrt(np.mean(np.square(gaps_mm))))
