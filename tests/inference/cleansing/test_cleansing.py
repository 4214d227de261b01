import csv
import shutil
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom
from sklearn.metrics import roc_auc_score

from inference.cleansing.adapting import adapted, review_order
from inference.cleansing.agreement import error_bound, krippendorff_alpha
from inference.cleansing.evaluation import evaluate
from inference.cleansing.tags import DEFAULT_TAGS
from inference.models.file import load_model
from inference.progress import silent
from inference.ratings import mean_rating
from tests.support.site import viscera


@given(st.lists(st.lists(st.booleans(), max_size=4), max_size=8))
def test_alpha_agrees_with_its_definition_over_all_pairs(units):
    pairable = [unit for unit in units if len(unit) > 1]
    values = [value for unit in pairable for value in unit]
    if len(set(values)) < 2:
        assert krippendorff_alpha(units) is None
        return
    within = sum(
        a != b and 1 / (len(unit) - 1) for unit in pairable for a, b in permutations(unit, 2)
    )
    overall = np.mean([a != b for a, b in permutations(values, 2)])
    assert krippendorff_alpha(units) == pytest.approx(1 - within / len(values) / overall)


@pytest.mark.parametrize(("errors", "audited"), [(0, 150), (3, 60)])
def test_at_the_bound_so_few_errors_would_be_seen_one_time_in_twenty(errors, audited):
    assert binom.cdf(errors, audited, error_bound(errors, audited)) == pytest.approx(0.05)


def test_a_ratings_interval_is_wide_when_it_is_the_raters_who_differ():
    raters, items = np.indices((4, 50)).reshape(2, -1).tolist()
    by_rater = mean_rating(raters, items, [4 * (rater % 2) for rater in raters])
    by_item = mean_rating(raters, items, [4 * (item % 2) for item in items])
    assert by_rater["value"] == by_item["value"] == 2
    assert np.ptp(by_item["interval"]) == pytest.approx(2 * 1.96 * 2 / 50**0.5, rel=0.15)
    assert np.ptp(by_rater["interval"]) > 3


def test_answers_teach_a_tag_that_the_model_never_knew():
    random = np.random.default_rng(0)
    truth = random.random((600, 1)) < 0.3
    looks = random.normal(size=(600, 64)) + truth * random.normal(size=64)
    chances = adapted(np.full((600, 1), 0.05), looks, np.arange(150), truth[:150].astype(float))
    assert roc_auc_score(truth[150:], chances[150:]) > 0.99
    assert np.mean((chances > 0.5) == truth) > 0.95


def test_doubtful_frames_come_first_and_alike_ones_together():
    random = np.random.default_rng(0)
    kinds, doubtful = np.arange(128) % 2, np.arange(128) >= 120
    looks = np.eye(8)[kinds] + random.normal(0, 0.05, (128, 8))
    order = review_order(np.where(doubtful, 0.45, 0.01)[:, None], looks)
    assert sorted(order) == list(range(128))
    assert doubtful[order[:8]].all()
    assert np.count_nonzero(np.diff(kinds[order[8:]])) == 1


def test_cleanse_writes_a_row_and_a_chance_of_each_reason_for_every_frame(sample_frames, tmp_path):
    shutil.copytree(sample_frames, tmp_path / "in")
    (tmp_path / "in/cut.jpg").write_bytes(next(sample_frames.glob("*.jpg")).read_bytes()[:3000])
    done = viscera("cleanse", tmp_path / "in", "-o", tmp_path / "tags.csv")
    assert (done.returncode, done.stderr[:30]) == (0, "Left out: cut.jpg is cut short")
    rows = list(csv.DictReader((tmp_path / "tags.csv").open()))
    truth = {
        row["file"]: row["tags"] for row in csv.DictReader((sample_frames / "truth.csv").open())
    }
    assert [row["file"] for row in rows] == list(truth)
    assert {row["keep"] for row in rows} == {"true", "false"}
    assert list(rows[0]) == ["file", "keep", *DEFAULT_TAGS]
    assert all(0 <= float(row[tag]) <= 1 for row in rows for tag in DEFAULT_TAGS)
    assert {row["keep"] for row in rows if truth[row["file"]] in {"blur", "smoke"}} == {"false"}


def test_the_bundled_model_ranks_real_held_out_frames(real_data):
    summary = evaluate(load_model("cleansing"), real_data / "colonoscopy", silent, None).summary
    assert 150 < summary["keep or remove"]["frames"] < 300
    assert summary["keep or remove"]["auroc"]["value"] > 0.92
