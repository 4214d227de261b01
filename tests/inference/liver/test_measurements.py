import numpy as np
import pytest

from inference.liver.measurements import measure
from inference.volumes.volume import LabelMap, Volume

STRUCTURES = ["liver", "lesion", "vessel"]
AFFINE = np.array([[-0.8, 0, 0, 60], [0, 0.8, 0, -60], [0, 0, 1.5, -60], [0, 0, 0, 1]])


@pytest.fixture(scope="module")
def shapes():
    """A ball of liver holding an egg-shaped lesion, a round one, and a straight vessel."""
    x, y, z = (np.indices((150, 150, 80)).T @ AFFINE[:3, :3].T + AFFINE[:3, 3]).T
    labels = (x**2 + y**2 + z**2 < 50**2).astype(np.uint8)
    labels[(np.hypot(x + 10, y) < 4) & (np.abs(z) < 30)] = 3
    labels[((x - 15) / 10) ** 2 + (y / 14) ** 2 + (z / 20) ** 2 < 1] = 2
    labels[(x + 25) ** 2 + (y - 20) ** 2 + z**2 < 5**2] = 2
    return Volume(np.choose(labels, [-100, 110, 50, 180]), AFFINE), LabelMap(labels, AFFINE)


def test_measurements_match_the_geometry(shapes):
    report = measure(*shapes, STRUCTURES, hounsfield=True)
    sphere = 4 / 3 * np.pi / 1000
    expected = {"liver": sphere * 50**3, "lesion": sphere * (2800 + 125), "vessel": np.pi * 0.96}
    assert report.volumes_ml == pytest.approx(expected, rel=0.04)
    assert report.tumour_burden_percent == pytest.approx(100 * 2925 / 50**3, rel=0.02)
    assert (report.mean_liver_hu, report.at_least) == (110, False)
    egg, small = report.lesions
    assert egg.diameter_mm == pytest.approx(28, abs=0.8)  # Axial, though it is 40 mm tall.
    assert egg.centre_ras_mm == pytest.approx((15, 0, 0), abs=0.5)
    assert egg.vessel_distance_mm == pytest.approx(11, abs=0.8)
    assert small.vessel_distance_mm == pytest.approx(16, abs=1.2)
    assert (small.number, small.mean_hu) == (2, 50)


def test_a_liver_cut_by_the_edge_is_at_least(shapes):
    box = slice(0, 150), slice(0, 150), slice(0, 60)
    report = measure(*(each.cropped(box) for each in shapes), STRUCTURES, hounsfield=True)
    assert report.volume_text("liver").startswith("at least 4")
    assert "at the top" in report.warnings[0]
    assert report.tumour_burden_percent is None


def test_a_liver_cut_by_a_round_field_of_view_is_at_least():
    x, y, z = np.indices((100, 100, 30)) - 49.5
    seen = np.hypot(x, y) < 50
    labels = ((np.hypot(x - 25, y - 25) < 22) & seen & (np.abs(z + 35) < 10)).astype(np.uint8)
    scan = Volume(np.where(seen, 100 * labels, -3024), np.diag([2.0, 2, 2, 1]))
    assert measure(scan, LabelMap(labels, scan.voxel_to_world), ["liver"], hounsfield=True).at_least


def test_a_structure_that_was_not_labelled_is_not_zero(shapes):
    report = measure(
        shapes[0], LabelMap(shapes[1].voxels.clip(max=1), AFFINE), ["liver"], hounsfield=True
    )
    assert (report.volumes_ml["lesion"], report.volume_text("vessel")) == (None, "not assessed")
