import itertools
import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from inference.liver.cascade import detector, field, kmeans
from inference.liver.cascade.cropping import fit_gaussian, stray_slices
from inference.liver.cascade.loss import balanced_cross_entropy, positive_share
from inference.liver.cascade.networks import Driu
from inference.liver.cascade.plan import Kernels
from inference.liver.cascade.preprocessing import own_window
from inference.liver.cascade.stages import triples
from inference.segmentation.resampling import Axis, axes_of, sample_scan
from inference.volumes.volume import Volume


def volume(values):
    return Volume(np.array(values, np.int16).reshape(-1, 1, 1), np.eye(4))


@pytest.mark.parametrize(
    ("values", "expected"),
    [([-1024, -150, 50, 250, 3000], [0, 0, 0.5, 1, 1]), ([-50, 0, 150], [0, 0.25, 1])],
)
def test_values_are_clipped_and_then_stretched_over_the_scans_own_range(values, expected):
    scan = volume(values)
    axes, window = axes_of(scan), own_window(scan, (-150, 250))
    assert sample_scan(scan, axes, axes, window, "cpu").ravel().tolist() == pytest.approx(expected)


def test_equation_3_4_weighs_the_two_classes_and_ignores_pixels_outside_the_mask():
    logits = torch.tensor([0.8, 0.4, 0.99]).logit().requires_grad_()
    loss = balanced_cross_entropy(logits, torch.tensor([1.0, 0, 0]), torch.tensor([1, 1, 0]), 0.1)
    assert loss.item() == pytest.approx((-0.9 * math.log(0.8) - 0.1 * math.log(0.6)) / 2)
    loss.backward()
    assert logits.grad.tolist() == pytest.approx([-0.9 * 0.2 / 2, 0.1 * 0.4 / 2, 0])


def test_equation_3_5_counts_positives_only_against_the_slices_that_have_some():
    ill, healthy = torch.zeros(2, 2, 2, 5, dtype=torch.bool)
    ill[0, 0, :2] = True
    everywhere, liver = torch.ones_like(ill), torch.zeros_like(ill)
    liver[:, 0] = True
    # 2 of 10, and 38 of 40. Within the liver: 2 of 5, and 18 of 20.
    assert positive_share([(ill, everywhere), (healthy, everywhere)]) == pytest.approx(0.2 / 1.15)
    assert positive_share([(ill, liver), (healthy, liver)]) == pytest.approx(0.4 / 1.3)


def every_pair(image, axes, kernels):
    """The bracket of equation 3.3, as it is printed."""
    places = np.array(list(itertools.product(*(axis.positions_mm.tolist() for axis in axes))))
    apart = ((places[:, None] - places) ** 2).sum(-1)
    unlike = (image.ravel()[:, None] - image.ravel()) ** 2
    w_pos, w_bil = kernels.weights(math.prod(axis.step_mm for axis in axes))
    pairs = w_pos * np.exp(-apart / (2 * kernels.sigma_pos_mm**2)) + w_bil * np.exp(
        -apart / (2 * kernels.sigma_bil_mm**2) - unlike / (2 * kernels.sigma_int**2)
    )
    np.fill_diagonal(pairs, 0)
    return pairs


def fast(chances, image, axes, kernels, iterations=field.ITERATIONS):
    logits, image = torch.tensor(chances).float().logit(), torch.tensor(image).float()
    return field.refined(logits, image, axes, kernels, iterations).sigmoid().numpy().ravel()


def test_one_step_of_the_field_on_two_voxels_gives_the_figure_worked_by_hand():
    covered = (2 * math.pi) ** 1.5 / 2
    kernels = Kernels(
        smoothness=covered * 8,
        appearance=3 * covered * 64,
        sigma_pos_mm=2,
        sigma_bil_mm=4,
        sigma_int=0.2,
    )
    axes = [Axis(0, 1, 1), Axis(0, 1, 1), Axis(0, 2, 2)]
    pair = 1 * math.exp(-4 / 8) + 3 * math.exp(-4 / 32 - 0.01 / 0.08)
    inside, outside = 0.4 * math.exp(-pair * 0.1), 0.6 * math.exp(-pair * 0.9)
    found = fast([[[0.4, 0.9]]], [[[0.5, 0.6]]], axes, kernels, iterations=1)
    assert found[0] == pytest.approx(inside / (inside + outside), abs=1e-3)


@given(
    seed=st.integers(0, 1000),
    shape=st.tuples(st.integers(1, 5), st.integers(1, 8), st.integers(2, 12)),
    kernels=st.builds(
        Kernels,
        smoothness=st.floats(0, 6),
        appearance=st.floats(0, 6),
        sigma_pos_mm=st.floats(0.5, 5),
        sigma_bil_mm=st.floats(2, 10),
        sigma_int=st.floats(0.03, 1),
    ),
)
def test_the_fast_field_agrees_with_one_that_visits_every_pair(seed, shape, kernels):
    random = np.random.default_rng(seed)
    axes = [Axis(0, step, count) for step, count in zip((2.5, 1, 1.5), shape, strict=True)]
    image, chances = random.random(shape), random.uniform(0.02, 0.98, shape)
    pairs, unary = every_pair(image, axes, kernels), -np.log([1 - chances.ravel(), chances.ravel()])
    beliefs = np.exp(-unary)
    for _ in range(field.ITERATIONS):
        beliefs = np.exp(-unary - beliefs[::-1] @ pairs)
        beliefs /= beliefs.sum(axis=0)
    assert fast(chances, image, axes, kernels) == pytest.approx(beliefs[1], abs=0.005)


def test_the_field_finds_the_labels_of_least_energy_by_equation_3_1():
    image = np.array([[[0.1, 0.1, 0.8, 0.8, 0.8]] * 2])
    chances = np.array([[[0.1, 0.6, 0.9, 0.35, 0.8], [0.2, 0.1, 0.45, 0.9, 0.9]]])
    axes = [Axis(0, 1, count) for count in image.shape]
    kernels = Kernels(smoothness=3, appearance=200, sigma_pos_mm=1, sigma_bil_mm=3, sigma_int=0.1)
    pairs = every_pair(image, axes, kernels)

    def energy(labels):
        unary = -np.log(np.where(labels, chances.ravel(), 1 - chances.ravel())).sum()
        return unary + np.triu(pairs * np.not_equal.outer(labels, labels)).sum()

    least = min(itertools.product([False, True], repeat=image.size), key=energy)
    assert least == tuple(image.ravel() > 0.5) != tuple(chances.ravel() > 0.5)
    assert tuple(fast(chances, image, axes, kernels) > 0.5) == least


def test_the_gaussian_ignores_a_distant_false_liver_and_drops_its_slices():
    counts = np.rint(5000 * np.exp(-((np.arange(120) - 80) ** 2) / (2 * 8.2**2))).astype(int)
    counts[5:12] = 900
    assert fit_gaussian(counts) == pytest.approx((80, 8.2), abs=0.01)
    assert np.flatnonzero(~stray_slices(counts, 2)).tolist() == list(range(64, 97))


@pytest.mark.parametrize("counts", [[0], [7], [0, 9, 0], [5, 5, 5, 5]])
def test_the_gaussian_keeps_the_liver_of_a_very_short_scan(counts):
    assert not (stray_slices(np.array(counts), 2) & (np.array(counts) > 0)).any()


def test_a_window_needs_a_quarter_of_liver_and_fifty_lesion_pixels():
    def filled(*counts):
        return (torch.arange(2500) < torch.tensor(counts)[:, None]).view(-1, 50, 50)

    assert detector.is_placed(filled(624, 625)).tolist() == [False, True]
    assert detector.is_positive(filled(49, 50)).tolist() == [False, True]


def test_a_lesion_stays_only_where_a_placed_window_agrees():
    image, liver = torch.zeros(2, 100, 260), torch.zeros(2, 100, 260, dtype=torch.bool)
    liver[1, :, :180] = liver[1, 40:50, 245:255] = True
    lesion = torch.full_like(image, -1)
    true, false, without_liver = ((1, slice(40, 50), slice(x, x + 10)) for x in (20, 150, 245))
    lesion[true] = lesion[false] = lesion[without_liver] = 2
    image[true] = image[without_liver] = 1

    def judge(windows):
        assert windows.shape[1:] == (3, 80, 80)
        return windows[:, 1, 15:65, 15:65].sum((1, 2)) - 99.5

    verdicts = detector.detect(judge, triples(image), liver, lesion > 0)
    expected = torch.zeros_like(liver)
    expected[true] = True
    assert torch.equal(detector.agreed(lesion, verdicts) > 0, expected)


def test_each_slice_is_seen_between_its_neighbours():
    seen = triples(torch.arange(4.0).view(4, 1, 1))
    assert seen.flatten(1).tolist() == [[0, 0, 1], [0, 1, 2], [1, 2, 3], [2, 3, 3]]


@torch.no_grad()
def test_driu_fuses_the_enlarged_side_features_of_all_five_stages():
    network, slices = Driu(narrowing=16), torch.rand(1, 3, 35, 50)
    sides = [
        functional.interpolate(side(features), None, 2**level, "bilinear")[..., :35, :50]
        for level, (side, features) in enumerate(
            zip(network.sides, network.backbone(slices), strict=True)
        )
    ]
    kernel = torch.cat([head.weight[3:] for head in network.heads], dim=1)
    fused = functional.conv2d(torch.cat(sides, 1), kernel, sum(h.bias[3:] for h in network.heads))
    outputs = network(slices)
    assert outputs.shape == (6, 1, 3, 35, 50)
    assert torch.allclose(outputs[0], fused, atol=1e-5)


def test_k_means_finds_four_tissues_by_their_values():
    random = np.random.default_rng(0)
    tissues = random.choice(4, 3000, p=[0.5, 0.2, 0.2, 0.1])
    scan = volume(np.choose(tissues, [-1000, -20, 100, 900]) + random.integers(-15, 15, 3000))
    assert np.array_equal(kmeans.clusters(scan, (-150, 250)).ravel(), tissues)
