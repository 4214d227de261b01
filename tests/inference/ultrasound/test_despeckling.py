import cv2
import numpy as np
import pytest

from inference.frames.images import read_image, write_image
from inference.ultrasound.despeckling import Despeckler
from inference.ultrasound.formats import clip_at
from tests.support.dicom import dciodvfy_errors
from tests.support.site import viscera
from tests.support.speckle import clean_up_scores, real_frames
from tests.support.ultrasound import cine, region, screen


def grown(mask, by):
    change = cv2.dilate if by > 0 else cv2.erode
    return change(mask.astype(np.uint8), np.ones((2 * abs(by) + 1,) * 2)) > 0


@pytest.mark.parametrize("black", [0, 16])
def test_the_fan_is_kept_and_the_name_beside_it_is_blanked(black):
    picture, fan = screen()
    cleaned = Despeckler().still(np.maximum(picture, black))
    assert cleaned[grown(fan, -2)].min() > black
    assert not cleaned[~grown(fan, 9)].any()


def test_colour_doppler_is_kept_exactly_and_a_tint_is_not_taken_for_it():
    picture, _ = screen()
    picture = (picture * (1.25, 1, 0.7)).clip(0, 255).astype(np.uint8)
    flow = np.zeros(picture.shape[:2], bool)
    flow[100:104, 150:200], flow[120:160:3, 180] = True, True
    picture[flow] = np.random.default_rng(0).choice(
        [(200, 20, 0), (10, 60, 220), (90, 0, 0)], flow.sum()
    )
    cleaned, tissue = Despeckler().still(picture), np.s_[170:200, 150:190]
    assert (cleaned[flow] == picture[flow]).all()
    assert cleaned[tissue][..., 1].std() < picture[tissue][..., 1].std() / 2
    assert cleaned[tissue].mean(axis=(0, 1)) == pytest.approx(
        picture[tissue].mean(axis=(0, 1)), abs=2
    )


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (9, 9), (64, 64)])
@pytest.mark.parametrize("level", [0, 255])
def test_a_frame_with_no_fan_keeps_its_size(shape, level):
    picture = np.full((*shape, 3), level, np.uint8)
    assert (Despeckler().still(picture) == picture).all()


def test_real_liver_loses_half_its_speckle_and_keeps_more_edge_than_under_a_blur(real_data):
    for _, picture, fan, tissue in list(real_frames(real_data))[1::15]:
        left, kept, by_blur = clean_up_scores(picture, Despeckler().still(picture), fan, tissue)
        assert left < 0.5
        assert kept > 1.5 * by_blur


def test_the_command_gives_what_it_was_given(tmp_path):
    pictures = [screen(seed)[0] for seed in range(2)]
    write_image(pictures[0], tmp_path / "in/first.png")
    regions = [region((0, 0, 319, 239), (0.04, 0.04))]
    cine(pictures, SequenceOfUltrasoundRegions=regions, FrameTime=50).save_as(tmp_path / "loop.dcm")
    for given, out in ("in", "out"), ("loop.dcm", "clean.dcm"):
        assert viscera("despeckle", given, "-o", out, cwd=tmp_path).returncode == 0
    clip = clip_at(tmp_path / "clean.dcm")
    (_, first), (time_s, _) = clip.frames()
    assert (first == read_image(tmp_path / "out/first.png")).all()
    assert first[170:200, 150:190].std() < pictures[0][170:200, 150:190].std() / 2
    assert (time_s, clip.regions[0].pixel_mm) == (0.05, (0.4, 0.4))
    assert dciodvfy_errors(tmp_path / "clean.dcm") == []
