import json
import subprocess

import imagecodecs
import numpy as np
import pydicom
import pytest
from pydicom import uid
from pydicom.encaps import encapsulate, generate_frames
from scipy.ndimage import map_coordinates

from inference.refusal import Refusal
from inference.volumes.inventory import read_scan
from tests.support.dicom import assert_is_the_ball, ball_series, saved

DCMTK = {
    "JPEG lossless": ["dcmcjpeg"],
    "JPEG lossless, predictor 6": ["dcmcjpeg", "+el"],
    "JPEG-LS": ["dcmcjpls"],
    "RLE": ["dcmcrle"],
    "deflate": ["dcmconv", "+td"],
    "big endian": ["dcmconv", "+tb"],
    "implicit": ["dcmconv", "+ti"],
    "no preamble": ["dcmconv", "+ti", "-F"],
}


def few_slices(**fields):
    return ball_series(heights=range(-16, 25, 4), **fields)


def restored(images, stored, **fields):
    for number, image in enumerate(images):
        pixels, own = stored(image.pixel_array.astype(np.int32), number)
        image.set_pixel_data(pixels, "MONOCHROME2", 16)
        image.update({**own, **fields})
    return images


def converted(images, command, tmp_path):
    (out := tmp_path / "out").mkdir()
    for path in saved(images, tmp_path / "in").iterdir():
        subprocess.run([*command, path, out / path.name], check=True)
    return out


@pytest.mark.parametrize("signed", [True, False])
@pytest.mark.parametrize("command", DCMTK.values(), ids=DCMTK)
def test_every_transfer_syntax_gives_the_same_voxels(command, signed, tmp_path):
    images = few_slices()
    if not signed:
        restored(images, lambda hu, _: ((hu + 1024).astype("u2"), {}), RescaleIntercept=-1024)
    assert_is_the_ball(read_scan(converted(images, command, tmp_path)))


def test_jpeg_2000_gives_the_same_voxels(tmp_path):
    images = few_slices()
    for image in images:
        stream = imagecodecs.jpeg2k_encode(image.pixel_array, codecformat="j2k", reversible=True)
        image.PixelData = encapsulate([stream])
        image["PixelData"].VR, image.file_meta.TransferSyntaxUID = "OB", uid.JPEG2000Lossless
    assert_is_the_ball(read_scan(saved(images, tmp_path)))


STORED = {
    "rescale by slice": lambda hu, n: (
        ((hu + 1000 + n) * (1 + n % 2)).astype("u2"),
        {"RescaleSlope": 1 / (1 + n % 2), "RescaleIntercept": -1000 - n},
    ),
    "12 signed bits, junk above": lambda hu, _: (
        (hu & 0xFFF | 0x5000).astype("i2"),
        {"BitsStored": 12, "HighBit": 11},
    ),
    "12 unsigned bits, junk above": lambda hu, _: (
        (hu + 1024 | 0x8000).astype("u2"),
        {"BitsStored": 12, "HighBit": 11, "RescaleIntercept": -1024},
    ),
    "above int16": lambda hu, _: ((hu + 40000).astype("u2"), {"RescaleIntercept": -40000}),
    "MONOCHROME1": lambda hu, _: (hu.astype("i2"), {"PhotometricInterpretation": "MONOCHROME1"}),
    "negative slope": lambda hu, _: ((-hu).astype("i2"), {"RescaleSlope": -1}),
}


@pytest.mark.parametrize("stored", STORED.values(), ids=STORED)
def test_any_way_of_storing_gives_true_hounsfield_units(stored, tmp_path):
    assert_is_the_ball(read_scan(saved(restored(few_slices(), stored), tmp_path)))


@pytest.mark.parametrize(("dtype", "padding"), [("i2", -2000), ("i2", -32768), ("u2", 63536)])
def test_padding_stays_below_air_without_overflow(dtype, padding, tmp_path):
    def padded(hu, _):
        stored = hu + 1024
        stored[:3] = padding
        return stored.astype(dtype), {"RescaleIntercept": -1024}

    images = restored(few_slices(), padded)
    for image in images:
        image.add_new("PixelPaddingValue", "SS" if dtype == "i2" else "US", padding)
    voxels = read_scan(saved(images, tmp_path)).voxels
    assert voxels[:, :3].max() <= -1024
    assert (voxels[:, 3:].min(), voxels.max()) == (-1000, 200)


@pytest.mark.parametrize("share", [0.02, 0.06, 0.5, 0.99])
@pytest.mark.parametrize("command", [["dcmconv"], ["dcmcjpeg"], ["dcmconv", "+td"]], ids=str)
def test_a_file_cut_short_is_refused_by_name(command, share, tmp_path):
    last = converted(few_slices(), command, tmp_path) / "IM10"
    content = last.read_bytes()
    last.write_bytes(content[: max(int(len(content) * share), 140)])
    with pytest.raises(Refusal, match="IM10 is cut short"):
        read_scan(last.parent)


def test_a_truncated_jpeg_in_a_sound_file_is_not_filled_in(tmp_path):
    path = converted(few_slices(), ["dcmcjpeg"], tmp_path) / "IM5"
    image = pydicom.dcmread(path)
    (stream,) = generate_frames(image.PixelData, number_of_frames=1)
    image.PixelData = encapsulate([stream[: len(stream) // 2]])
    image.save_as(path)
    with pytest.raises(Refusal, match="IM5 is cut short"):
        read_scan(path.parent)


def test_real_scanners_files_have_the_expected_values_in_the_expected_places(real_data):
    expected = json.loads((real_data / "scanner-files/expected.json").read_text())
    assert len(expected) == 5
    for name, points in expected.items():
        volume, points = read_scan(real_data / "scanner-files" / name), np.array(points)
        indices = np.linalg.solve(volume.voxel_to_world, np.c_[points[:, :3], [1] * len(points)].T)
        values = map_coordinates(volume.voxels, indices[:3], float, order=1, mode="nearest")
        errors = np.abs(values - points[:, 3])
        assert np.percentile(errors, 90) < 10 if volume.notes else errors.max() < 1, name
