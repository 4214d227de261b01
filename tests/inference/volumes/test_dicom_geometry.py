import random
import subprocess

import nibabel as nib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydicom import Dataset, uid
from scipy.spatial.transform import Rotation

from inference.refusal import Refusal
from inference.volumes.inventory import read_scan
from tests.support.dicom import ORIENTATIONS, assert_is_the_ball, ball_series, saved


@pytest.mark.parametrize("orientation", ORIENTATIONS.values(), ids=ORIENTATIONS)
def test_any_patient_position_gives_the_same_anatomy_as_dcm2niix(orientation, tmp_path):
    volume = read_scan(folder := saved(ball_series(orientation), tmp_path / "in"))
    assert_is_the_ball(volume)
    subprocess.run(
        ["dcm2niix", "-o", tmp_path, "-f", "peer", folder], check=True, capture_output=True
    )
    theirs = nib.as_closest_canonical(nib.load(tmp_path / "peer.nii"))
    assert np.array_equal(volume.canonical().voxels, theirs.get_fdata())
    assert np.allclose(volume.canonical().voxel_to_world, theirs.affine, atol=1e-3)


@given(turn=st.tuples(*[st.floats(-3, 3)] * 3), seed=st.integers(0, 99))
def test_order_comes_from_positions_whatever_the_names_and_numbers(turn, seed, tmp_path_factory):
    images = ball_series(Rotation.from_rotvec(turn).as_matrix()[:2], heights=range(-28, 29, 4))
    random.Random(seed).shuffle(images)
    for number, image in enumerate(images):
        image.InstanceNumber, image.SpacingBetweenSlices = number, -7
    assert_is_the_ball(read_scan(saved(images, tmp_path_factory.mktemp("series"))))


@pytest.mark.parametrize("tag", [None, 0, -25])
def test_tilted_gantry_keeps_a_sphere_round(tag, tmp_path):
    tilt = np.radians(22)
    orientation = (1, 0, 0), (0, np.cos(tilt), np.sin(tilt))
    volume = read_scan(
        saved(ball_series(orientation, table=(0, 0, 1), GantryDetectorTilt=tag), tmp_path)
    )
    axes = volume.voxel_to_world[:3, :3] / volume.spacing_mm
    assert np.allclose(axes.T @ axes, np.eye(3), atol=1e-6)
    assert_is_the_ball(volume, tolerance_hu=120)


def test_a_change_of_step_is_resampled_by_true_position(tmp_path):
    volume = read_scan(saved(ball_series(heights=[*range(-30, 0), *range(0, 31, 3)]), tmp_path))
    assert volume.spacing_mm[2] == pytest.approx(1)
    assert_is_the_ball(volume, tolerance_hu=230)


@pytest.mark.parametrize(
    ("lost", "message"),
    [(slice(10, 16), "Slices 11 to 16 of series 3 are"), (slice(1, 2), "Slice 2 of series 3 is")],
)
def test_missing_slices_are_named_and_never_closed_up(lost, message, tmp_path):
    images = ball_series()
    del images[lost]
    with pytest.raises(Refusal, match=f"{message} missing"):
        read_scan(saved(images, tmp_path))


def test_copies_and_rounding_still_make_one_volume(tmp_path):
    images = ball_series(ORIENTATIONS["oblique"], heights=np.arange(-30, 30, 0.625))
    for number, image in enumerate(images):
        image.ImagePositionPatient = [round(v, 1 + number % 3) for v in image.ImagePositionPatient]
        image.ImageOrientationPatient = [
            v + 1e-4 * (number % 2) for v in image.ImageOrientationPatient
        ]
    saved(images, tmp_path)
    saved(images[3:9], tmp_path / "again")
    images[20].SOPInstanceUID = uid.generate_uid()
    saved(images[20:21], tmp_path / "renamed")
    volume = read_scan(tmp_path)
    assert volume.shape == (64, 48, len(images))
    assert_is_the_ball(volume, tolerance_hu=40)


def test_enhanced_frames_take_place_and_rescale_from_their_functional_groups(tmp_path):
    def item(**fields):
        dataset = Dataset()
        dataset.update(fields)
        return [dataset]

    images = ball_series()[::-1]
    groups, frames = [], []
    for number, image in enumerate(images):
        frames.append((image.pixel_array + 1024 + number).astype(np.uint16))
        groups += item(
            PlanePositionSequence=item(ImagePositionPatient=image.ImagePositionPatient),
            PixelValueTransformationSequence=item(RescaleSlope=1, RescaleIntercept=-1024 - number),
        )
    whole = images[0]
    whole.SharedFunctionalGroupsSequence = item(
        PlaneOrientationSequence=item(ImageOrientationPatient=whole.ImageOrientationPatient),
        PixelMeasuresSequence=item(PixelSpacing=whole.PixelSpacing),
    )
    whole.PerFrameFunctionalGroupsSequence, whole.SOPClassUID = groups, uid.EnhancedCTImageStorage
    del whole.ImagePositionPatient, whole.ImageOrientationPatient, whole.PixelSpacing
    whole.set_pixel_data(np.stack(frames), "MONOCHROME2", 16)
    assert_is_the_ball(read_scan(saved([whole], tmp_path) / "IM0"))
