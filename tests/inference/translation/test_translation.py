import numpy as np
import pytest
import torch
from PIL import Image
from scipy import linalg, ndimage
from torchmetrics.image.kid import poly_mmd

from inference.frames.filtering import pictures_at
from inference.frames.images import with_short_side
from inference.models.file import load_model
from inference.progress import silent
from inference.tasks import TASKS
from inference.training.shelf import Shelf
from inference.training.task import Setup
from inference.translation import critics, faithfulness, losses
from inference.translation.direction import generator_inputs
from inference.translation.generators import make_generator
from inference.translation.realism import fid, foreign_share, kid
from inference.translation.settings import U_NETS, Architecture
from inference.translation.translator import Translator
from tests.support.frames import blotches, image_bytes, write_video
from tests.support.site import viscera


def test_the_adversarial_terms_are_equation_1():
    on_real, on_made = torch.tensor([0.9, 0.6]), torch.tensor([0.2, 0.5])
    objective = np.mean(np.log([0.9, 0.6])) + np.mean(np.log([0.8, 0.5]))
    terms = losses.adversarial([on_real.logit()], True, "log") + losses.adversarial(
        [on_made.logit()], False, "log"
    )
    assert terms.item() == pytest.approx(-objective)


def test_the_generator_runs_twice_over_a_triplet():
    triplet = [torch.full((1, 3, 1, 1), float(time)) for time in range(3)]
    assert [run[0, ::3, 0, 0].tolist() for run in generator_inputs(triplet, "pairs")] == [
        [0, 1],
        [1, 2],
    ]


@pytest.mark.parametrize("name", [*U_NETS, "resnet", "viscera"])
def test_every_generator_gives_as_many_frames_as_it_takes_at_any_size(name):
    generator = make_generator(
        Architecture(generator=name, width=4, temporal="pairs", canvas=True, side=64)
    )
    assert generator(torch.rand(1, 6, 45, 70)).shape == (1, 6, 45, 70)


def test_the_whole_critic_sees_every_pixel_and_the_patch_critic_gives_cyclegans_map():
    frames = torch.rand(1, 6, 64, 64, requires_grad=True)
    (logit,) = critics.whole_critic(6, 4, 64)([frames])
    logit.backward()
    assert frames.grad.all()
    assert critics.patch_critic(3, 4)([torch.rand(1, 3, 256, 256)])[0].shape == (1, 1, 30, 30)


def test_the_history_of_50_shows_an_earlier_result_half_the_time():
    torch.manual_seed(0)
    history = critics.History(50, 1, 1)
    shown = history(torch.arange(1050.0).view(-1, 1, 1, 1)).flatten()
    assert torch.equal(shown[:50], torch.arange(50.0))
    assert (shown[50:] < torch.arange(50, 1050)).float().mean() == pytest.approx(0.5, abs=0.05)


def test_kid_and_fid_agree_with_other_implementations():
    random = np.random.default_rng(0)
    first, second = random.normal(0, 1, (40, 8)), random.normal(0.5, 2, (40, 8))
    a, b = np.cov(first.T), np.cov(second.T)
    frechet = np.square(first.mean(0) - second.mean(0)).sum() + np.trace(
        a + b - 2 * linalg.sqrtm(a @ b).real
    )
    first, second = torch.from_numpy(first), torch.from_numpy(second)
    assert fid(first, second) == pytest.approx(frechet)
    assert kid(first, second) == pytest.approx(poly_mmd(first, second).item())


def test_flicker_ignores_motion_and_counts_what_changes_along_it():
    texture = ndimage.gaussian_filter(
        np.random.default_rng(0).uniform(0, 255, (128, 160, 3)), (2, 2, 0)
    )
    before = ((texture - 127) * 4 + 120).clip(0, 240).astype(np.uint8)
    after = np.roll(before, 3, axis=1)
    assert faithfulness.flicker((before, after), (before, after)) < 1
    assert faithfulness.flicker((before, after), (before, after + 10)) == pytest.approx(10, abs=0.5)


def test_a_lost_suture_and_a_foreign_colour_are_both_counted():
    plain = np.full((64, 64, 3), (190, 110, 100), np.uint8)
    sutured, half = plain.copy(), plain.copy()
    sutured[:, 20:22] = sutured[:, 44:46] = half[:, 20:22] = 20
    for measure in faithfulness.edges_kept, faithfulness.thin_kept:
        assert [measure(sutured, result) for result in (sutured, half, plain)] == pytest.approx(
            [1, 0.5, 0], abs=0.02
        )
    assert foreign_share([plain, plain[..., ::-1].copy()], [plain]) == 0.5


@pytest.fixture(scope="module")
def two_sides(tmp_path_factory):
    """Reddish stills as the target, and bluish videos as the source."""
    folder = tmp_path_factory.mktemp("sides")
    (folder / "source").mkdir()
    (folder / "target").mkdir()
    for seed in range(4):
        pan = [
            np.roll(blotches(seed, 96, 64) // np.uint8([3, 2, 1]), at, axis=1) for at in range(12)
        ]
        write_video(folder / f"source/clip{seed}.mp4", pan)
    for seed in range(16):
        (folder / f"target/op{seed % 4}_{seed}.png").write_bytes(
            image_bytes(blotches(seed + 9) // np.uint8([1, 2, 3]))
        )
    return folder


@pytest.mark.parametrize(
    ("task", "preset", "terms"),
    [
        ("translation", "residual-unet", {"cycle"}),
        ("video-translation", "cyclegan-3", {"cycle"}),
        ("video-translation", "tempcyclegan", {"cycle", "matching"}),
        ("video-translation", "default", {"matching", "shading", "edges", "flicker"}),
    ],
)
def test_each_preset_has_its_papers_terms_and_moves_towards_the_target(
    task, preset, terms, two_sides, tmp_path
):
    torch.manual_seed(0)
    small = {"width": 8, "side": 64, "crop": 64, "batch": 1, "learning_rate": 0.003, "history": 2}
    settings = TASKS[task].settings_for(preset, small | {"source_interval_s": 0})
    built = TASKS[task].factory(
        Setup(two_sides, torch.device("cpu"), None, Shelf(tmp_path), silent), settings
    )
    before = {name: weight.clone() for name, weight in built.named_parameters()}
    steps = [built.step(built.batch(np.random.default_rng(0)), 0) for _ in range(12)]
    assert steps[0].keys() == {"generator", "critic", *terms}
    assert steps[-1]["critic"] != steps[0]["critic"]
    assert steps[-1].get("cycle", -1) < steps[0].get("cycle", 0)
    for name, weight in built.named_parameters():
        if weight.ndim == 4:
            assert torch.equal(weight, before[name]) == (".backbone." in name), name


def test_the_surgery_model_keeps_sutures_and_is_steady_on_a_clip_that_it_never_saw(real_data):
    frames = pictures_at(real_data / "video/phantom/jigsaws_suturing_F001.mp4", silent)
    sources = [with_short_side(next(frames)[1], 256) for _ in range(8)]
    translator = Translator(load_model("surgery"))
    results = [translator.following(frame) for frame in sources]
    assert np.abs(results[-1].astype(int) - sources[-1]).mean() > 20
    assert faithfulness.edges_kept(sources[-1], results[-1]) > 0.9
    assert faithfulness.thin_kept(sources[-1], results[-1]) > 0.9
    assert faithfulness.flicker(sources[-2:], results[-2:]) < 1.5
    after_a_cut = blotches(0, *sources[0].shape[1::-1])
    assert np.array_equal(translator.following(after_a_cut), translator.still(after_a_cut))


def test_translate_marks_its_picture_as_synthetic(tmp_path):
    (tmp_path / "in.png").write_bytes(image_bytes(blotches(0, 301, 200)))
    assert (
        viscera(
            "translate", tmp_path / "in.png", "-o", tmp_path / "out.png", "--model", "surgery"
        ).returncode
        == 0
    )
    image = Image.open(tmp_path / "out.png")
    assert image.size == (301, 200)
    assert "Synthetic" in image.info["Description"]
