import zlib

import imagecodecs
import nrrd
import numpy as np
import pydicom
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydicom import uid
from pydicom.encaps import encapsulate
from pydicom.pixels import apply_color_lut, convert_color_space

from inference.progress import silent
from inference.refusal import Refusal
from inference.ultrasound.compounding import sweep_volume
from inference.ultrasound.formats import clip_at
from inference.volumes.inventory import read_scan
from tests.support.frames import blotches, write_video
from tests.support.ultrasound import (
    BEAD_MM,
    BEAD_RADIUS_MM,
    CONFIGURATION,
    SWEEP_PIXEL_MM,
    as_metaimage,
    bead_sweep,
    cine,
    region,
)

COLOURS = np.array([blotches(seed) for seed in range(3)])


def read_back(dataset, folder):
    dataset.save_as(folder / "IM1")
    return clip_at(folder / "IM1")


def pixels_of(clip):
    return np.array([picture for _, picture in clip.frames()], int)


def encapsulated(dataset, syntax, parts):
    dataset.PixelData, dataset.file_meta.TransferSyntaxUID = encapsulate(parts), syntax
    return dataset


def in_colour(kind, folder):
    ybr = convert_color_space(COLOURS, "RGB", "YBR_FULL")
    match kind:
        case "planes":
            return cine(
                COLOURS, PlanarConfiguration=1, PixelData=np.moveaxis(COLOURS, 3, 1).tobytes()
            )
        case "YBR":
            return cine(ybr, "YBR_FULL")
        case "YBR 4:2:2":
            pairs = ybr.reshape(-1, 6)[:, [0, 3, 1, 2]].tobytes()
            return cine(ybr, PhotometricInterpretation="YBR_FULL_422", PixelData=pairs)
        case "RLE":
            (dataset := cine(ybr, "YBR_FULL")).compress(uid.RLELossless, ybr)
            return dataset
        case "JPEG":
            parts = [imagecodecs.jpeg8_encode(each, 98, subsampling="422") for each in COLOURS]
            dataset = cine(COLOURS, PhotometricInterpretation="YBR_FULL_422")
            return encapsulated(dataset, uid.JPEGBaseline8Bit, parts)
        case "JPEG-LS":
            parts = [imagecodecs.jpegls_encode(each) for each in COLOURS]
            return encapsulated(cine(COLOURS), uid.JPEGLSLossless, parts)
    write_video(folder / "inner.mp4", COLOURS)
    return encapsulated(cine(COLOURS), uid.MPEG4HP41, [(folder / "inner.mp4").read_bytes()])


@pytest.mark.parametrize("kind", ["planes", "YBR", "YBR 4:2:2", "RLE", "JPEG", "JPEG-LS", "H.264"])
def test_a_cine_loop_has_its_true_colours(kind, tmp_path):
    clip = read_back(in_colour(kind, tmp_path), tmp_path)
    assert np.abs(pixels_of(clip) - COLOURS).mean() < 4


@pytest.mark.parametrize(
    ("name", "pixels_mm"),
    [("OBXXXX1A_rle_2frame", [0.2623]), ("US1_J2KR", []), ("gdcm-US-ALOKA-16", [0.3827] * 2)],
)
def test_real_scanners_files_look_as_in_pydicom(name, pixels_mm, real_data):
    path = real_data / f"scanner-files/ultrasound_{name}.dcm"
    clip, dataset = clip_at(path), pydicom.dcmread(path)
    expected = dataset.pixel_array
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        expected = apply_color_lut(expected, dataset) >> 8
    assert (pixels_of(clip) == expected).all()
    assert [round(each.pixel_mm[0], 4) for each in clip.regions] == pixels_mm


def test_only_regions_that_show_space_give_millimetres(tmp_path):
    regions = [
        region((0, 0, 40, 30), (0.02, -0.03)),
        region((0, 31, 95, 63), (0.004, 1.5), spatial_format=3, units=(4, 7)),
        region((41, 0, 95, 30), (0, 0)),
    ]
    timed = cine(COLOURS, SequenceOfUltrasoundRegions=regions, FrameTimeVector=[0, 20, 50])
    clip = read_back(timed, tmp_path)
    assert [(each.right, each.pixel_mm) for each in clip.regions] == [(40, (0.2, 0.3))]
    assert [time_s for time_s, _ in clip.frames()] == [0, 0.02, 0.07]
    assert read_back(cine(COLOURS), tmp_path).regions == []


def write_sweep(kind, folder, frames, fields):
    path = folder / "sweep.mha"
    if kind == "mha":
        path.write_bytes(as_metaimage(frames, fields))
    elif kind == "upside down":
        path.write_bytes(
            as_metaimage(frames[:, ::-1, ::-1], fields, UltrasoundImageOrientation="UN")
        )
    elif kind == "detached":
        path.write_bytes(as_metaimage(frames, fields, ElementDataFile="sweep.zraw"))
        (folder / "sweep.zraw").write_bytes(zlib.compress(frames.tobytes()))
    else:
        nrrd.write(str(path := folder / "sweep.nrrd"), frames.T, fields, compression_level=1)
    return path


@settings(max_examples=6)
@given(
    st.sampled_from(["mha", "upside down", "detached", "nrrd"]),
    st.tuples(*[st.floats(-1.8, 1.8)] * 3),
)
def test_a_sweep_puts_a_bead_in_its_place_without_the_lost_frames(tmp_path_factory, kind, turn):
    path = write_sweep(kind, tmp_path_factory.mktemp("sweep"), *bead_sweep((3, 4, 20), turn))
    volume = sweep_volume(clip := clip_at(path), silent)
    bead = np.argwhere(volume.voxels > 145)
    assert np.linalg.norm((volume.voxel_to_world @ [*bead.mean(axis=0), 1])[:3] - BEAD_MM) < 0.3
    assert len(bead) * volume.voxel_ml == pytest.approx(4.189e-3 * BEAD_RADIUS_MM**3, rel=0.06)
    assert "Left out for invalid tracking: 3 of 30 frames." in volume.notes
    assert clip.regions[0].pixel_mm == pytest.approx((SWEEP_PIXEL_MM,) * 2)


def test_a_sweep_has_millimetres_only_with_its_calibration(tmp_path):
    path = write_sweep("mha", tmp_path, *bead_sweep(calibrated=False))
    assert not clip_at(path).regions
    with pytest.raises(Refusal, match="PLUS configuration"):
        sweep_volume(clip_at(path), silent)
    (tmp_path / "set-up.xml").write_bytes(CONFIGURATION)
    assert len(clip_at(path, tmp_path / "set-up.xml").tracked) == 30
    with pytest.raises(Refusal, match="tracked ultrasound sweep"):
        read_scan(path)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"DimSize": "80 64 31"}, "cut short"),
        ({"DimSize": "80 64 900000000"}, "A clip of this size has 1 to"),
        ({"DimSize": "0 0 30"}, "tracking, but no pictures"),
        ({"DimSize": "80"}, "damaged or unsupported"),
        ({"UltrasoundImageType": "RF_REAL"}, "raw RF"),
        ({"ElementType": "MET_FLOAT"}, "8-bit"),
        ({"ElementDataFile": "../other.zraw"}, "did not come with it"),
    ],
)
def test_a_bad_sweep_is_refused_with_its_cause(changes, cause, tmp_path):
    (tmp_path / "sweep.mha").write_bytes(as_metaimage(*bead_sweep(), **changes))
    with pytest.raises(Refusal, match=cause):
        pixels_of(clip_at(tmp_path / "sweep.mha"))
