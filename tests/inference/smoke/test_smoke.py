from collections import Counter

import numpy as np
import pytest
import torch
from PIL import Image
from skimage.data import chelsea
from skimage.metrics import peak_signal_noise_ratio

from inference.frames.images import read_image, resized
from inference.models.file import load_model
from inference.networks.tensors import as_batch, as_pictures
from inference.progress import silent
from inference.smoke.blending import added, scattered
from inference.smoke.dark_channel import DarkChannelPrior
from inference.smoke.desmoker import Desmoker
from inference.smoke.evaluation import evaluate
from inference.smoke.generator import generate
from inference.smoke.layers import Layer, simulated
from inference.smoke.networks import network_class
from inference.smoke.plume import Plume
from inference.smoke.quality import psnr
from inference.smoke.settings import Recipe
from inference.tables import read_table
from tests.support.frames import blotches, folder_files, image_bytes, read_video, write_video
from tests.support.site import viscera


@pytest.fixture(scope="module")
def desmoker():
    return Desmoker(load_model("desmoking"))


def test_pairs_follow_equation_3_share_no_video_and_repeat_byte_for_byte(sample_frames, tmp_path):
    done = viscera(
        "smoke",
        sample_frames,
        "-o",
        tmp_path / "a",
        "--count",
        14,
        "--seed",
        5,
        "--side",
        64,
        "--lowest-grade",
        0,
    )
    assert done.returncode == 0, done.stderr
    rows = read_table(tmp_path / "a/frames.csv", ["file"])
    assert Counter(row["file"].partition("/")[0] for row in rows) == {"train": 13, "test": 1}
    assert {row["grade"] for row in rows} == set("0123456")
    assert rows[-1]["source"][:9] not in {row["source"][:9] for row in rows[:-1]}
    for row in rows:
        smoky, clear, mask = (
            np.array(Image.open(tmp_path / "a" / row["file"].replace("smoky", role)), int)
            for role in ("smoky", "clear", "mask")
        )
        assert np.array_equal(smoky, np.minimum(clear + mask[..., None], 255))
        assert mask.any() == (row["grade"] != "0")
    (tmp_path / "b").mkdir()
    generate(
        sample_frames,
        tmp_path / "b",
        Recipe(count=14, seed=5, side=64, lowest_grade=0),
        None,
        silent,
    )
    assert folder_files(tmp_path / "a") == folder_files(tmp_path / "b")
    assert "already holds pairs" in viscera("smoke", sample_frames, "-o", tmp_path / "a").stderr


def test_the_mask_is_equation_2_and_scattering_also_dims():
    clear, light = (
        np.full((32, 32, 3), 200, np.uint8),
        np.full((32, 32, 3), (100, 50, 10), np.uint8),
    )
    layer = Layer(light, np.full((32, 32), 0.5, np.float32))
    assert (added(clear, layer)[1] == round(0.3 * 100 + 0.59 * 50 + 0.11 * 10)).all()
    assert (scattered(clear, layer)[0] == (200, 150, 110)).all()


def test_supplied_layers_are_used_as_they_are_at_the_top_grade(sample_frames, tmp_path):
    (tmp_path / "layer.png").write_bytes(
        image_bytes(np.full((40, 40, 4), (200, 200, 200, 51), np.uint8))
    )
    (out := tmp_path / "out").mkdir()
    generate(
        sample_frames, out, Recipe(count=1, side=32, lowest_grade=6), tmp_path / "layer.png", silent
    )
    assert (np.array(Image.open(next(out.glob("train/mask/*")))) == 40).all()


def test_the_plume_is_an_incompressible_flow_and_its_smoke_moves_smoothly():
    plume = Plume(np.random.default_rng(0), torch.device("cpu"))
    for _ in range(8):
        plume.advance()
    flow = plume.velocity.numpy()
    slopes = [
        np.fft.ifft(
            np.fft.fft(flow[at], axis=2 - at) * 1j * np.fft.fftfreq(20).reshape([-1] + [1] * at),
            axis=2 - at,
        ).real
        for at in range(3)
    ]
    assert np.std(sum(slopes)) < 0.1 * np.std(slopes[0])
    clip = [each.light.astype(float) for each in simulated([4], 12, 48, np.random.default_rng(1))]
    steps = [np.abs(clip[0] - other).mean() for other in clip[1:]]
    assert 0 < steps[0] < steps[-1] / 2


@pytest.mark.parametrize(
    ("name", "millions"),
    [
        ("aod-net", 0.001761),
        ("griddehazenet", 0.96),
        ("restormer", 26.13),
        ("dehazeformer", 4.64),
        ("dehamer", 132.45 - 103),
    ],
)
def test_the_published_networks_have_their_published_sizes(name, millions):
    with torch.device("meta"):
        count = sum(weight.numel() for weight in network_class(name)().parameters())
    assert count / 1e6 == pytest.approx(millions, rel=0.005)


@pytest.mark.parametrize(
    "name", ["viscera", "aod-net", "griddehazenet", "restormer", "dehamer", "dehazeformer"]
)
def test_every_network_takes_an_odd_size_and_its_gradient_leads_downhill(name):
    torch.manual_seed(0)
    network, clear = network_class(name)().eval(), torch.rand(1, 3, 21, 30) / 2

    def error():
        return (network(clear + 0.3) - clear).square().mean()

    (before := error()).backward()
    assert all(
        weight.grad is not None
        for key, weight in network.named_parameters()
        if "detector" not in key
    )
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
    torch.optim.SGD(network.parameters(), 0.002).step()
    with torch.no_grad():
        assert error() < before


def test_the_dark_channel_prior_undoes_haze_that_obeys_its_model():
    clear = blotches(3, 96, 96) * np.array([1, 1, 0], np.uint8)
    hazy = np.rint(0.6 * clear + 0.4 * 230).astype(np.uint8)
    hazy[:20, :20] = 230  # Sky, from which it takes the airlight.
    restored = Desmoker(DarkChannelPrior()).still(hazy)
    assert (
        peak_signal_noise_ratio(clear[45:, 45:], restored[45:, 45:]) > 28 > psnr(hazy, clear) + 10
    )


def test_the_bundled_desmoker_clears_real_smoke_from_scenes_that_it_never_saw(real_data):
    summary = evaluate(
        load_model("desmoking"), real_data / "laparoscopy/paired", silent, None
    ).summary
    assert summary["pairs"]["pairs"] == 14
    thick = summary["pairs, thick"]
    assert thick["PSNR"] > thick["Input PSNR"] + 5
    assert thick["Hue error"] < thick["Input hue error"]


def test_clear_frames_of_a_video_that_it_never_saw_are_left_alone(desmoker, real_data):
    frames = map(read_image, sorted((real_data / "laparoscopy/clean").glob("m2cai16_v04*")))
    assert np.mean([psnr(desmoker.still(frame), frame) for frame in frames]) > 40


def test_the_filter_lifts_the_veil_as_the_network_was_trained_to(desmoker):
    smoky = resized(150 + chelsea() // 3, 301, 200)
    with torch.inference_mode():
        (expected,) = as_pictures(desmoker.network(as_batch([smoky], desmoker.device)))
    assert psnr(expected, smoky) < 30
    assert np.abs(desmoker.still(smoky).astype(int) - expected).max() <= 1


def test_noise_does_not_make_the_desmoked_video_flicker(desmoker, real_data):
    smoky, random = (
        read_image(real_data / "laparoscopy/paired/smoky/scene00_13.jpg"),
        np.random.default_rng(0),
    )
    noisy = [
        (smoky + random.normal(0, 3, smoky.shape) + random.normal(0, 0.5))
        .clip(0, 255)
        .astype(np.uint8)
        for _ in range(12)
    ]

    def flicker(clip):
        changes = np.array([resized(a, 16, 8) for a in clip], float) - [
            resized(a, 16, 8) for a in noisy
        ]
        return np.abs(np.diff(changes, axis=0)).mean()

    assert flicker([desmoker.following(frame) for frame in noisy]) < min(
        flicker([desmoker.still(frame) for frame in noisy]), 1
    )


def test_desmoke_keeps_a_videos_size_and_frames_and_refuses_another_tasks_model(tmp_path):
    source = write_video(tmp_path / "in.mp4", [blotches(0, 131, 77)] * 5)
    assert viscera("desmoke", source, "-o", tmp_path / "out.mp4").returncode == 0
    times, pictures, _, comment = read_video(tmp_path / "out.mp4")
    assert (times, pictures[0].shape, comment) == ([0, 40, 80, 120, 160], (77, 131, 3), "")
    refused = viscera("desmoke", source, "-o", tmp_path / "no.mp4", "--model", "liver")
    assert (refused.returncode, refused.stderr) == (
        2,
        "liver is a segmentation model. This needs a desmoking model.\n",
    )
