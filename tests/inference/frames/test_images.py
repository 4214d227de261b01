import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from inference.frames.borders import cropped, suggested_crop
from inference.frames.images import read_image
from inference.frames.measures import first_alike, likeness_code, sharpness
from inference.refusal import Refusal
from tests.support.frames import blotches, corners, image_bytes, quadrants

CLEAN = quadrants()


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("P", "PNG"), ("RGBA", "PNG"), ("CMYK", "JPEG"), ("RGB", "TIFF"), ("RGB", "WEBP")],
)
def test_any_colour_mode_gives_the_same_rgb(mode, kind):
    image = Image.fromarray(CLEAN)
    picture = read_image(
        image_bytes(image.quantize(4) if mode == "P" else image.convert(mode), kind)
    )
    assert (picture.dtype, picture.shape) == (np.uint8, CLEAN.shape)
    assert np.abs(corners(picture) - corners(CLEAN)).max() < 6


@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257)])
def test_grey_of_8_or_16_bits_keeps_its_levels(scale):
    assert np.array_equal(read_image(image_bytes(CLEAN[..., 0] * scale)), CLEAN[..., [0, 0, 0]])


@pytest.mark.parametrize(("orientation", "turns"), [(3, 2), (6, 1), (8, 3)])
def test_a_photo_is_turned_upright_by_its_exif(orientation, turns):
    exif = Image.Exif()
    exif[0x0112] = orientation
    picture = read_image(image_bytes(np.rot90(CLEAN, turns), "JPEG", exif=exif, quality=95))
    assert picture.shape == CLEAN.shape
    assert np.abs(corners(picture) - corners(CLEAN)).max() < 6


def test_what_is_transparent_is_black():
    assert not read_image(image_bytes(np.dstack([CLEAN, 0 * CLEAN[..., 0]]))).any()


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_truncated_image_is_refused_by_name(kind):
    whole = image_bytes(blotches(0, 300, 300), kind)
    with pytest.raises(Refusal, match="Frame 7 is cut short"):
        read_image(whole[: len(whole) // 2], "Frame 7")


def test_a_header_that_claims_a_huge_size_is_refused_unread():
    content = bytearray(image_bytes(CLEAN, "BMP"))
    content[18:26] = (40_000).to_bytes(4, "little") * 2
    with pytest.raises(Refusal, match="pixels"):
        read_image(bytes(content))


@given(
    st.sampled_from(["JPEG", "PNG", "TIFF", "BMP", "GIF", "WEBP"]),
    st.integers(0, 180),
    st.binary(min_size=1, max_size=4),
)
def test_a_damaged_image_is_read_or_refused_but_never_crashes(kind, at, junk):
    content = bytearray(image_bytes(CLEAN, kind))
    content[at : at + len(junk)] = junk
    try:
        picture = read_image(bytes(content))
    except Refusal:
        return
    assert picture.shape[2] == 3


def test_sharpness_is_the_variance_of_the_laplacian():
    grey = np.random.default_rng(0).integers(0, 255, (40, 50), np.uint8)
    expected = ndimage.laplace(grey.astype(float), mode="mirror").var()
    assert sharpness(np.dstack([grey] * 3)) == pytest.approx(expected)


def test_a_recompressed_smaller_copy_is_a_near_duplicate_and_another_frame_is_not():
    first = blotches(1, 200, 200)
    copy = np.array(
        Image.open(io.BytesIO(image_bytes(first, "JPEG", quality=60))).resize((150, 150))
    )
    assert first_alike(map(likeness_code, [first, blotches(2, 200, 200), copy])) == [0, 1, 0]


@given(st.integers(0, 2**63 - 1), st.sets(st.integers(0, 62), max_size=7))
def test_codes_are_alike_exactly_within_four_bits(code, flipped):
    other = code ^ sum(1 << bit for bit in flipped)
    assert first_alike([code, other]) == [0, 0 if len(flipped) <= 4 else 1]


def test_the_suggested_crop_leaves_no_border_and_no_text():
    y, x = np.indices((360, 640))
    frame = np.where((np.hypot(x - 400, y - 180) < 200)[..., None], (180, 90, 80), 0).astype(
        np.uint8
    )
    frame[20:120:12, 10:150] = frame[345:350, 560:630] = 255
    kept = cropped(frame, suggested_crop([frame]))
    assert (kept == (180, 90, 80)).all()
    assert kept[..., 0].size > 0.8 * 2 * 200**2  # The largest square in the circle.
