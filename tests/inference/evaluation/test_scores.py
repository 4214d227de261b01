import numpy as np
import pytest

from inference.evaluation.scores import matches, overlap
from inference.intervals import over_patients, proportion

SPACING = np.array([1.0, 1.0, 2.0])


def sphere(radius_mm, centre_mm=(30, 30, 30)):
    return radius_mm > np.linalg.norm(np.indices((60, 60, 30)).T * SPACING - centre_mm, axis=-1).T


def test_concentric_spheres_score_as_calculated():
    scores = overlap(sphere(20), sphere(25), SPACING)
    assert scores.dice == pytest.approx(2 * 20**3 / (20**3 + 25**3), abs=0.01)
    assert scores.volume_error_percent == pytest.approx(100 * (1.25**3 - 1), abs=3)
    assert scores.hausdorff95_mm == pytest.approx(5, abs=SPACING.max() / 2)
    assert scores.surface_dice == 0
    assert overlap(sphere(20), sphere(21), SPACING).surface_dice == 1


def test_finding_nothing_scores_zero():
    scores = overlap(sphere(20), sphere(0), SPACING)
    assert (scores.dice, scores.surface_dice, scores.hausdorff95_mm) == (0, 0, None)


def test_each_lesion_is_found_or_missed_on_its_own():
    real = sphere(4, (10, 10, 10)) | sphere(11, (40, 40, 40))
    found = [
        (round(m.diameter_mm), m.matched) for m in matches(real, sphere(8, (42, 40, 40)), SPACING)
    ]
    assert found == [(8, False), (22, True)]


def test_intervals_agree_with_the_textbook():
    assert proportion(8, 10)["interval"] == pytest.approx([0.490, 0.943], abs=1e-3)
    values = np.random.default_rng(1).normal(0, 1, 100)
    # Five scans of each patient carry no more evidence than one.
    low, high = over_patients([[value] * 5 for value in values], np.mean)["interval"]
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 10, rel=0.1)
