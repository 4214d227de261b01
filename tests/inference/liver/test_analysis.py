from dataclasses import replace

import numpy as np
import pytest

from inference.liver.analysis import analyse
from inference.refusal import Refusal
from inference.volumes.formats.nifti import read_labels
from inference.volumes.inventory import read_scan
from inference.volumes.volume import Volume


def dice(first, second):
    return 2 * (first & second).sum() / (first.sum() + second.sum())


def liver_ml(labels):
    return (labels.voxels > 0).sum() * labels.voxel_ml


@pytest.fixture(scope="module")
def real_ct(real_data):
    """A patient whom the bundled model has never seen."""
    return read_scan(real_data / "ct/dicom/ircad_17.zip")


@pytest.fixture(scope="module")
def lighter_ct(real_ct):
    return replace(
        real_ct,
        voxels=real_ct.voxels[::3, ::3, ::2],
        voxel_to_world=real_ct.voxel_to_world * [3, 3, 2, 1],
    )


def test_the_samples_liver_is_measured_within_five_percent(abdomen, segmenter):
    report = analyse(abdomen[0], segmenter).report
    assert report.volumes_ml["liver"] == pytest.approx(liver_ml(abdomen[1]), rel=0.05)
    assert report.lesions[0].centre_ras_mm == pytest.approx((92, -12, 22), abs=4)
    assert "synthetic" in report.warnings[0]
    assert "does not rule out" in report.lesion_note
    assert (report.model.name, report.voxel_size_mm) == ("liver", (1.25, 1.25, 2))
    assert sum(recall.total for recall in report.lesion_recall) > 0


def test_a_real_held_out_scan_agrees_with_its_published_labels(real_ct, real_data, segmenter):
    result = analyse(real_ct, segmenter)
    truth = read_labels(real_data / "ct/dicom/ircad_17_labels.nii.gz").canonical()
    assert result.labels.shares_grid_with(real_ct)
    assert dice(result.labels.canonical().voxels > 0, truth.voxels > 0) > 0.94
    assert result.report.volumes_ml["liver"] == pytest.approx(1861, rel=0.05)


def test_axis_order_and_clipping_change_nothing(small_abdomen, segmenter):
    scan = small_abdomen[0]
    turned = Volume(
        scan.voxels.clip(-100, 200).transpose(2, 0, 1), scan.voxel_to_world[:, [2, 0, 1, 3]]
    )
    labels = [analyse(each, segmenter).labels.canonical().voxels for each in (scan, turned)]
    assert np.array_equal(*labels)


@pytest.mark.parametrize(
    ("signs", "cause"),
    [((-1, 1, 1), "left and right"), ((1, -1, 1), "front and back"), ((1, 1, -1), "head and feet")],
)
def test_a_header_that_contradicts_the_anatomy_is_refused(signs, cause, lighter_ct, segmenter):
    wrong = replace(lighter_ct, voxel_to_world=np.diag([*signs, 1]) @ lighter_ct.voxel_to_world)
    with pytest.raises(Refusal, match=f"contradicts the anatomy: {cause} appear"):
        analyse(wrong, segmenter)


def test_a_scan_without_orientation_is_measured_with_a_warning(lighter_ct, segmenter):
    report = analyse(
        Volume(lighter_ct.voxels, np.abs(lighter_ct.voxel_to_world)).unoriented(), segmenter
    ).report
    assert report.volumes_ml["liver"] == pytest.approx(1861, rel=0.06)
    assert "left and right are unknown" in report.warnings[0]
    assert {lesion.centre_ras_mm for lesion in report.lesions} == {None}


RESCALED = {
    "0 to 255": lambda hu: np.interp(hu, (-160, 240), (0, 255)),
    "0 to 1": lambda hu: np.interp(hu, (-1000, 1000), (0, 1)),
    "z-scores": lambda hu: (hu - hu.mean()) / hu.std(),
    "offset by 1024": lambda hu: hu + 1024,
    "offset and padded": lambda hu: np.where(hu < -1005, -2000, hu + 1024),
}


@pytest.mark.parametrize("rescale", RESCALED.values(), ids=RESCALED)
def test_values_that_are_not_hounsfield_units_are_refused(rescale, small_abdomen, segmenter):
    with pytest.raises(Refusal, match="not Hounsfield units"):
        analyse(replace(small_abdomen[0], voxels=rescale(small_abdomen[0].voxels)), segmenter)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("scanner-files/ct_head_tilted_uneven.zip", "No liver was found"),
        ("scanner-files/mr_enhanced.zip", "This scan is MR"),
        ("mr/mr.nii.gz", "may be an MR"),
    ],
)
def test_a_head_or_an_mr_gets_no_liver_volume(path, cause, real_data, segmenter):
    with pytest.raises(Refusal, match=cause):
        analyse(read_scan(real_data / path), segmenter)


def test_a_tank_of_liver_coloured_water_is_no_liver(segmenter):
    inside = (
        np.linalg.norm((np.indices((90, 90, 60)).T - (45, 45, 30)) / (30, 22, 20), axis=-1).T < 1
    )
    with pytest.raises(Refusal, match="No liver was found"):
        analyse(Volume(np.where(inside, 100, -1000), np.diag([3.0, 3, 3, 1])), segmenter)


def test_a_real_scan_of_part_of_the_liver_gives_at_least(real_data, segmenter):
    scan = read_scan(real_data / "scanner-files/ct_abdomen_jpeg2000_empty_uids.zip")
    assert analyse(scan, segmenter).report.volume_text("liver").startswith("at least")


def test_vessels_without_contrast_are_not_assessed(small_abdomen, segmenter):
    scan, truth = small_abdomen
    noise = np.random.default_rng(0).normal(0, 8, scan.shape)
    faded = np.where((scan.voxels > 40) & (scan.voxels < 200), 40 + noise, scan.voxels)
    result = analyse(replace(scan, voxels=np.where(truth.voxels > 0, 58 + noise, faded)), segmenter)
    assert result.report.volumes_ml["vessel"] is None
    assert "contrast" in result.report.not_assessed["vessel"]
    assert 3 not in result.labels.voxels
    assert result.report.volumes_ml["liver"] == pytest.approx(liver_ml(truth), rel=0.08)
