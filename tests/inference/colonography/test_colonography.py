from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.stats import spearmanr

from inference.colonography.charts import Charts
from inference.colonography.flight import Flight
from inference.colonography.gas import Gas
from inference.colonography.route import facing, find_route
from inference.colonography.scope import HALF_FIELD, Scope
from inference.models.file import load_model
from inference.refusal import Refusal
from inference.samples.colon import COURSE, synthetic_colon
from inference.translation.faithfulness import edges_kept
from inference.translation.translator import Translator
from inference.volumes.formats.nifti import read_nifti, write_nifti
from inference.volumes.geometry import transform
from inference.volumes.volume import Volume
from tests.support.colonography import polyp_responses, unpacked_colonography, views_of_a_polyp
from tests.support.frames import read_video
from tests.support.site import viscera

BEND_MM, TUBE_MM, STOMACH = 75, 14, (-55, 0, 125)


@pytest.fixture(scope="module")
def horseshoe():
    """A colon of known course with a collapsed stretch, below a stomach and a lung.

    It runs on a circle in the coronal plane: from the bottom, up the left, and down the right.
    """
    affine = np.diag([-1.5, 1.5, 2, 1])
    affine[:3, 3] = 135, -60, -110
    x, y, z = np.moveaxis(transform(affine, np.moveaxis(np.indices((180, 80, 150)), 0, -1)), -1, 0)
    degrees = np.degrees(np.arctan2(-x, -z)) % 360
    from_wall = np.hypot(np.hypot(x, z) - BEND_MM, y) - TUBE_MM
    open_there = (degrees < 300) & (np.abs(degrees - 120) > 10)
    hu = np.where(np.hypot(x / 128, y / 55) < 1, 40.0, -1000)
    hu[open_there] = np.minimum(hu, np.interp(from_wall, (-1, 1), (-1000, 40)))[open_there]
    hu[np.sqrt((x - STOMACH[0]) ** 2 + y**2 + (z - STOMACH[2]) ** 2) < 28] = -1000
    hu[(np.hypot(x - 60, y) < 35) & (z > 120)] = -840
    scan = Volume(hu.astype(np.int16), affine, "CT")
    gas = Gas.in_scan(scan)
    return scan, gas, find_route(gas)


def test_the_route_keeps_to_the_middle_jumps_the_collapse_and_avoids_stomach_and_lung(horseshoe):
    _, gas, route = horseshoe
    x, y, z = route.points.T
    degrees = np.degrees(np.arctan2(-x, -z)) % 360
    away_from_ends = np.abs(degrees[:, None] - [0, 120, 300, 360]).min(axis=1) > 25
    assert np.hypot(np.hypot(x, z) - BEND_MM, y)[away_from_ends].max() < 2.5
    assert len(route.stretches) == 2
    assert len(gas.pockets) == 3
    assert degrees[5] < 15 < 285 < degrees[-1]
    assert route.length_mm == pytest.approx(np.radians(280) * BEND_MM, rel=0.08)


def test_a_click_on_the_map_picks_another_organ(horseshoe):
    scan, gas, _ = horseshoe
    charts = Charts(scan.canonical(), gas)
    x, y = charts.on_map(STOMACH)
    assert x > 0.5 > y  # The patient's left is on the right, and the head at the top.
    route = find_route(gas, charts.point_at("map", x, y, None))
    assert np.linalg.norm(route.points - STOMACH, axis=1).max() < 28
    with pytest.raises(Refusal, match="no air-filled organ"):
        charts.point_at("map", 0.5, 0.65, None)


def test_the_lens_is_equidistant_and_rays_stop_at_the_wall(horseshoe):
    scan, gas, _ = horseshoe
    pose = facing(np.array([0, 0, BEND_MM], float), np.array([0, 0, 1.0]), np.array([1.0, 0, 0]))
    pose[:, 3] -= (0, 0, 6)
    depths = Scope(scan, gas).depths_mm(pose, (33, 33))[16]
    angles = HALF_FIELD * np.linspace(-32, 32, 33) / 33
    wall_mm = TUBE_MM - 0.3  # At -600 HU.
    expected = 6 * np.cos(angles) + np.sqrt(wall_mm**2 - (6 * np.sin(angles)) ** 2)
    assert np.abs(depths - expected).max() < 0.6


@given(st.lists(st.tuples(*[st.floats(-1, 1)] * 3), min_size=1, max_size=6), st.floats(0, 350))
def test_no_steering_takes_the_scope_through_the_wall(horseshoe, turns, along_mm):
    scan, gas, route = horseshoe
    flight = Flight(gas, route, along_mm)
    for right, up, roll in turns:
        flight.steer(0, right or 0.1, up, roll, 1.5)
        flight.steer(1, 0, 0, 0, 1.2)
        voxel = transform(np.linalg.inv(scan.voxel_to_world), flight.pose[:, 3])
        assert ndimage.map_coordinates(scan.voxels, voxel[:, None], order=1)[0] < -700


def test_turning_right_and_up_turns_the_view_that_way(horseshoe):
    flight = Flight(*horseshoe[1:], along_mm=60)
    right, up, _, _ = flight.pose.T
    flight.steer(0, 1, 0.5, 0, 0.3)
    assert -flight.pose[:, 2] @ right > -flight.pose[:, 2] @ up > 0.1


def test_a_ct_with_no_inflated_lumen_is_refused_with_the_cause(small_abdomen):
    scan = small_abdomen[0]
    solid = ndimage.binary_fill_holes(scan.voxels > -500, axes=(0, 1)) & (
        np.arange(scan.shape[2]) < 45
    )
    with pytest.raises(Refusal, match="no air-filled lumen to fly through"):
        find_route(
            Gas.in_scan(
                replace(scan, voxels=np.where(solid, np.maximum(scan.voxels, -100), scan.voxels))
            )
        )
    with pytest.raises(Refusal, match="clipped at -45"):
        Gas.in_scan(replace(scan, voxels=scan.voxels.clip(-45, 160)))


def test_the_sample_colon_is_flown_whole_and_looks_down_its_lumen():
    scan = synthetic_colon(spacing_mm=2)
    route = find_route(gas := Gas.in_scan(scan))
    assert np.linalg.norm(route.points[[0, -1]] - [COURSE[0], COURSE[-1]], axis=1).max() < 25
    assert 10 < np.median(Scope(scan, gas).depths_mm(route.pose_at(400), (8, 8))) < 30


def test_flythrough_writes_a_video_that_is_marked_as_synthetic(horseshoe, tmp_path):
    write_nifti(horseshoe[0], tmp_path / "ct.nii")
    done = viscera(
        "flythrough",
        tmp_path / "ct.nii",
        "-o",
        tmp_path / "flight.mp4",
        "--step",
        20,
        "--size",
        "96x64",
        "--model",
        "colonoscopy",
    )
    assert done.returncode == 0, done.stderr
    _, pictures, _, comment = read_video(tmp_path / "flight.mp4")
    assert len(pictures) == pytest.approx(horseshoe[2].length_mm / 20, abs=1)
    assert pictures[4].shape == (64, 96, 3)
    assert pictures[4][..., 0].mean() > pictures[4][..., 2].mean() > 30
    assert "Synthetic" in comment


@pytest.fixture(scope="module")
def held_out_colon(real_data, tmp_path_factory):
    scan = read_nifti(
        unpacked_colonography(real_data, "colon_supine", tmp_path_factory.mktemp("ct"))
    )
    gas = Gas.in_scan(scan)
    return scan, gas, find_route(gas)


def test_a_real_colon_in_pieces_is_flown_from_rectum_to_caecum_inside_its_gas(held_out_colon):
    scan, _, route = held_out_colon
    voxels = transform(np.linalg.inv(scan.voxel_to_world), route.points)
    assert np.mean(ndimage.map_coordinates(scan.voxels, voxels.T, order=1) < -700) > 0.995
    assert len(route.stretches) == 3
    assert route.points[0, 2] < route.points[:, 2].min() + 10
    assert route.points[-1, 0] > route.points[0, 0] + 30


def test_realism_keeps_the_folds_and_the_depth_where_they_were(held_out_colon):
    scan, gas, route = held_out_colon
    scope, translator = Scope(scan, gas), Translator(load_model("colonoscopy"))
    kept, nearness = [], []
    for along_mm in 60, 150, 260, route.length_mm - 120, route.length_mm - 60:
        pose = route.pose_at(along_mm)
        rendered, depths = scope.picture(pose, (256, 256)), scope.depths_mm(pose, (256, 256))
        real = translator.still(rendered)
        kept.append(edges_kept(rendered, real))
        nearness.append(
            spearmanr(-depths[depths > 0][::50], real.mean(axis=2)[depths > 0][::50]).statistic
        )
    assert np.mean(kept) > 0.9
    assert np.mean(nearness) > 0.7


@pytest.mark.parametrize("diameter_mm", [6, 10])
def test_realism_neither_erases_a_polyp_nor_invents_one(held_out_colon, diameter_mm):
    scan, gas, route = held_out_colon
    translator, places_mm = (
        Translator(load_model("colonoscopy")),
        route.length_mm - np.array([40, 75, 110, 150]),
    )
    views = filter(
        None, (views_of_a_polyp(scan, gas, route.pose_at(at), diameter_mm) for at in places_mm)
    )
    found, invented = np.array([polyp_responses(*pair, translator.still) for pair in views]).T
    assert len(found) >= 3
    assert found.min() > 0.6
    assert invented.max() < 0.5
