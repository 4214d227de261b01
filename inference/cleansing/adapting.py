"""Learning from a campaign as it runs, and the order in which to show its frames."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from inference.cleansing.verdicts import chance_unfit

Matrix = NDArray[np.floating]
UNKNOWN_TAG_CHANCE = 0.05
MOST_EXAMPLES, NEWTON_STEPS = 20_000, 8
PULL = 250
"""Towards the model's own answer. A few dozen answers shift it, and a few hundred overrule it."""

DOUBTS = 0.03, 0.1, 0.25
TOGETHER = 12


def adapted(
    chances: Matrix, embeddings: Matrix, answered: NDArray[np.intp], truth: Matrix
) -> Matrix:
    """Each frame's chances, by a logistic regression per tag that starts from the model's own.

    `truth` has a row for each frame in `answered`.
    """
    if not len(answered):
        return chances
    answered, truth = answered[-MOST_EXAMPLES:], truth[-MOST_EXAMPLES:]
    looks = embeddings.astype(np.float32)
    looks = (looks - looks.mean(0)) / (looks.std(0) + 1e-6)
    pulls = np.array([1, 20, *[PULL] * looks.shape[1]])
    result = np.empty_like(chances)
    for tag, own in enumerate(logit(chances.clip(1e-3, 1 - 1e-3)).T):
        inputs = np.column_stack([np.ones(len(answered)), own[answered], looks[answered]])
        weights = np.zeros(len(pulls))
        for _ in range(NEWTON_STEPS):
            guess = expit(own[answered] + inputs @ weights)
            slope = inputs.T @ (guess - truth[:, tag]) + pulls * weights
            curvature = (inputs.T * np.maximum(guess * (1 - guess), 0.03)) @ inputs + np.diag(pulls)
            weights -= np.linalg.solve(curvature, slope)
        result[:, tag] = expit(
            weights[0] + (1 + weights[1]) * own + looks @ weights[2:].astype(np.float32)
        )
    return result


def review_order(chances: Matrix, embeddings: Matrix) -> NDArray[np.intp]:
    """The most doubtful first. Within a band of doubt, those with one suggestion come together,
    and among them those that look alike."""
    unfit = chance_unfit(chances)
    bands = -np.digitize(np.minimum(unfit, 1 - unfit), DOUBTS)
    keys = bands * (chances.shape[1] + 1) + np.where(unfit < 0.5, 0, chances.argmax(1) + 1)
    looks = embeddings.astype(np.float32)
    return np.concatenate([_tour(np.flatnonzero(keys == key), looks) for key in np.unique(keys)])


def _tour(frames: NDArray[np.intp], looks: Matrix) -> NDArray[np.intp]:
    """Halve them again and again, along the line between two that are far apart."""
    if len(frames) <= 2:
        return frames
    own = looks[frames]
    one = own[(own @ own[0]).argmin()]
    other = own[(own @ one).argmin()]
    frames = frames[np.argsort(own @ (other - one), kind="stable")]
    if len(frames) <= TOGETHER:
        return frames
    return np.concatenate([_tour(half, looks) for half in np.array_split(frames, 2)])
