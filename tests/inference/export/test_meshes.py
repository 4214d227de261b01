import numpy as np
import pytest
import trimesh

from inference.export.meshes import surfaces_of, write_glb, write_stl
from inference.export.raw import write_raw
from inference.volumes.inventory import read_scan
from inference.volumes.volume import LabelMap, Volume
from tests.support.dicom import BALL_MM, BALL_RAS, ORIENTATIONS, ball_series, saved


@pytest.fixture(params=["head first supine", "sagittal"])
def labels(request, tmp_path):
    scan = read_scan(saved(ball_series(ORIENTATIONS[request.param]), tmp_path / "in"))
    return LabelMap((scan.voxels > -400).astype(np.uint8), scan.voxel_to_world)


def test_meshes_are_closed_and_have_the_balls_size_and_place(labels, tmp_path):
    surfaces = surfaces_of(labels, ["liver", "lesion"])
    write_stl(surfaces, ["liver", "lesion"], tmp_path)
    write_glb(surfaces, ["liver", "lesion"], tmp_path / "a.glb")
    stl, glb = trimesh.load_mesh(tmp_path / "liver.stl"), trimesh.load_mesh(tmp_path / "a.glb")
    right, front, head = BALL_RAS
    assert stl.is_watertight
    assert stl.volume == pytest.approx(4 / 3 * np.pi * BALL_MM**3, rel=0.04)
    assert stl.center_mass == pytest.approx((-right, -front, head), abs=0.3)
    assert glb.volume * 1e9 == pytest.approx(stl.volume, rel=1e-3)
    assert glb.center_mass * 1000 == pytest.approx((-right, head, front), abs=0.3)


def test_raw_voxels_can_be_read_with_only_the_size_file(labels, tmp_path):
    write_raw(labels, tmp_path / "a.raw")
    size = dict(line.split(":") for line in (tmp_path / "a.raw.ini").read_text().split())
    voxels = np.fromfile(tmp_path / "a.raw", size["format"]).reshape(
        [int(size[f"dim{a}"]) for a in "zyx"]
    )
    extents_mm = (np.ptp(np.argwhere(voxels), axis=0) + 1) * [
        float(size[f"spacing{a}"]) for a in "zyx"
    ]
    assert extents_mm == pytest.approx([2 * BALL_MM] * 3, abs=2)


def test_raw_keeps_the_shades_of_an_mr_that_runs_from_0_to_1(tmp_path):
    shades = np.linspace(0, 1, 64, dtype=np.float32)
    write_raw(Volume(shades.reshape(4, 4, 4).T, np.eye(4), "MR"), tmp_path / "a.raw")
    assert np.fromfile(tmp_path / "a.raw", "<i4") / 32_000 == pytest.approx(shades, abs=1e-4)
