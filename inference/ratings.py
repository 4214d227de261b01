"""The papers' rating studies: what each asks, and what its answers come to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inference.intervals import Estimate

RESAMPLES = 1000


@dataclass(frozen=True)
class Question:
    key: str
    text: str
    options: tuple[str, ...]
    """An answer is an index into these."""


def _counts(key: str, things: str) -> list[Question]:
    numbers = tuple(map(str, range(13)))
    return [
        Question(f"{key}_in_source", f"{things} in the source", numbers),
        Question(f"{key}_kept", f"{things} kept whole in the result", numbers),
    ]


NO_YES = "No", "Yes"
QUESTIONS = {
    # tempCycleGAN, section 3.2.
    "realness": [
        Question(
            "realness",
            "How real does this look?",
            ("Totally missing", "Bad", "Acceptable", "Good", "Compelling"),
        )
    ],
    "reliability": [
        *_counts("instruments", "Instruments"),
        *_counts("needles", "Needles"),
        *_counts("white_sutures", "White sutures"),
        *_counts("coloured_sutures", "Green or dark sutures"),
        Question("added", "Was an instrument, a needle or a ring added?", NO_YES),
        Question("artefacts", "Do artefacts disturb the surgical region?", NO_YES),
        Question("realistic", "Is it realistic overall?", NO_YES),
        Question(
            "shape",
            "How does the tissue's shape compare?",
            ("Differs completely", "Aligned, but details differ", "Agrees well"),
        ),
    ],
    # LSD3K, section 3.3.
    "survey": [
        Question(
            "real",
            "This picture looks real.",
            ("Strongly disagree", "Disagree", "Borderline", "Agree", "Strongly agree"),
        )
    ],
}


def mean_rating(raters: Sequence[int], items: Sequence[int], values: Sequence[float]) -> Estimate:
    """With a 95% interval from drawing raters and items afresh (Owen, 2007), since neither one
    person's ratings nor one picture's are independent."""
    random, weights = np.random.default_rng(0), np.ones((RESAMPLES, len(values)), np.float32)
    for owners in raters, items:
        distinct, which = np.unique(owners, return_inverse=True)
        chances = np.full(len(distinct), 1 / len(distinct))
        weights *= random.multinomial(len(distinct), chances, RESAMPLES)[:, which]
    weights = weights[weights.any(axis=1)]
    ends = np.percentile(weights @ np.array(values) / weights.sum(axis=1), [2.5, 97.5])
    return Estimate(
        value=round(float(np.mean(values)), 4),
        interval=ends.round(4).tolist() if len(values) > 1 else None,
    )
