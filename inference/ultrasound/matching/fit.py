"""The best pose near a first guess, and whether to believe it."""

from itertools import cycle

import numpy as np

from inference.progress import Progress, silent
from inference.refusal import Refusal
from inference.ultrasound.drawing import MOST_LEAD, Fit
from inference.ultrasound.matching.patches import SIDE, Patches, surroundings
from inference.ultrasound.matching.refinement import Likeness
from inference.ultrasound.matching.search import DISTINCT_MM, promising_moves
from inference.volumes.geometry import Affine
from inference.volumes.volume import Volume

CANDIDATES, FINALISTS, RESAMPLES, FEWEST_PATCHES = 64, 8, 10, 6
LEAST_EXPLAINED, LEAST_LEAD, MOST_SPREAD_MM = 0.08, 1.25, 1.3
CLEAR_LEAD = 1.4
"""With such a lead, a faint likeness is enough."""

NEARLY = 0.93
ZYX = np.eye(4)[[2, 1, 0, 3]]
Peak = tuple[float, Affine]


def match(
    echoes: Volume, start: Affine, scan: Volume, free_scale: bool, progress: Progress = silent
) -> tuple[Affine, Fit]:
    """From the space of `echoes`, which are `STEP_MM` apart, to the scan's. `start` is a guess."""
    patches, on_scan = Patches.of(echoes), start @ echoes.voxel_to_world
    if len(patches.echoes) < FEWEST_PATCHES or not patches.echoes.any():
        raise Refusal("The ultrasound shows too little to match: less than about 4 by 4 cm.")
    progress(0, "Searching the CT")
    around = surroundings(scan, on_scan, echoes.shape)
    moves = promising_moves(patches, around, CANDIDATES // (2 if echoes.shape[2] > 1 else 1))
    progress(0.5, "Refining the fit")
    likeness = Likeness(patches, around, free_scale)
    peaks = _peaks(likeness, moves)
    explained, _ = peaks[0]
    near, rivals = _by_place(patches, peaks)
    lead = explained / max(*(share for share, _ in rivals), explained / MOST_LEAD, 1e-6)
    best, spread_mm = _consensus(likeness, [m for share, m in near if share >= NEARLY * explained])
    doubts = {
        "The CT explains too little of what the ultrasound shows.": (
            explained < LEAST_EXPLAINED and lead < CLEAR_LEAD
        ),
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


def _peaks(likeness: Likeness, moves: list[Affine]) -> list[Peak]:
    """Best first. All climb a little; then the leaders go on, and so do their strongest rivals."""

    def ranked(starts: list[Affine], steps: int) -> list[Peak]:
        return sorted((likeness.climbed(move, steps) for move in starts), key=lambda p: -p[0])

    near, rivals = _by_place(likeness.patches, ranked(moves, steps=5))
    return ranked([move for _, move in near[:FINALISTS] + rivals[:FINALISTS]], steps=15)


def _by_place(patches: Patches, peaks: list[Peak]) -> tuple[list[Peak], list[Peak]]:
    """Those at the first one's place, and those elsewhere."""
    near, elsewhere = list[Peak](), list[Peak]()
    for peak in peaks:
        (elsewhere if patches.apart_mm(peak[1], peaks[0][1]) > DISTINCT_MM else near).append(peak)
    return near, elsewhere


def _consensus(likeness: Likeness, starts: list[Affine]) -> tuple[Affine, float]:
    """The mean and the spread of a Bayesian bootstrap. Patches that overlap are weighted as one."""
    patches, random = likeness.patches, np.random.default_rng(0)
    _, blocks = np.unique(patches.corners // (SIDE * 3 // 2), axis=0, return_inverse=True)
    weights = random.standard_exponential((RESAMPLES, blocks.max() + 1), np.float32)[:, blocks]
    moves = [likeness.climbed(start, 12, each)[1] for start, each in zip(cycle(starts), weights)]
    # They differ by a degree or two, so their mean is as good as rigid.
    mean: Affine = np.mean(moves, axis=0)
    return mean, float(np.sqrt(np.mean([patches.apart_mm(mean, move) ** 2 for move in moves])))
