import json
import subprocess
import sys

import nibabel as nib
import numpy as np
import pydicom
import pytest
from PIL import Image

from tests.support.dicom import ball_series, dciodvfy_errors, identity, saved, series_of
from tests.support.site import viscera


def test_segment_writes_labels_a_report_and_every_export(abdomen_files, tmp_path):
    done = viscera("segment", abdomen_files[0], "-o", tmp_path, "--export", "dicom-seg,stl,glb,raw")
    assert done.returncode == 0, done.stderr
    labels, scan = nib.load(tmp_path / "labels.nii.gz"), nib.load(abdomen_files[0])
    volumes_ml = json.loads((tmp_path / "report.json").read_text())["volumes_ml"]
    assert np.allclose(labels.affine, scan.affine)
    assert volumes_ml["liver"] == pytest.approx(np.count_nonzero(labels.dataobj) * 0.025, abs=0.01)
    assert f"Liver: {volumes_ml['liver']:,.0f} mL" in done.stdout
    assert {"liver.stl", "labels.glb", "volume.raw.ini", "report.dcm"} < {
        p.name for p in tmp_path.iterdir()
    }
    assert dciodvfy_errors(tmp_path / "labels.dcm") == []


def test_segment_picks_the_portal_phase_but_never_picks_a_patient(command, small_abdomen, tmp_path):
    study = identity()["StudyInstanceUID"]
    for number, name in enumerate(["arterial", "portal venous"], start=1):
        images = series_of(
            small_abdomen[0], StudyInstanceUID=study, SeriesNumber=number, SeriesDescription=name
        )
        saved(images, tmp_path / "in" / name)
    assert "series 2 (portal venous) was analysed" in command("segment", "in", "-o", "out").stdout
    saved(ball_series(PatientID="OTHER-7"), tmp_path / "in" / "other")
    assert "different patients" in command("segment", "in", "-o", "out").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("segment notes.txt -o out", "notes.txt is not a DICOM"),
        ("segment missing -o out", "missing does not exist"),
        ("segment ball -o out", "No liver was found"),
        ("segment ball -o out --model notes.txt", "not a model file"),
        ("segment ball -o out --export pdf", "Cannot export pdf"),
        ("render ball -o out.png --preset mr", "not for this kind of scan"),
        ("render ball -o out.png --size 0x5", "size must be"),
        ("convert ball out.png", "must end in .nii"),
        ("convert ball notes.txt/out.nii", "notes.txt is a file"),
        ("train segmentation ball -o out", "no labelled scans"),
        ("train segmentation ball -o out --steps 0", "steps is wrong"),
        ("train cooking ball -o out", "no task called cooking"),
    ],
)
def test_a_refusal_is_status_2_one_message_and_no_output(arguments, cause, command, tmp_path):
    (tmp_path / "notes.txt").write_text("not a scan")
    saved(ball_series(), tmp_path / "ball")
    done = command(*arguments.split())
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert cause in done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"notes.txt", "ball"}


def test_the_sample_is_marked_synthetic_through_conversion_and_de_identification(
    command, abdomen, tmp_path
):
    for line in "sample ct -o a.zip", "deidentify a.zip -o b":
        assert command(*line.split()).returncode == 0
    assert "Sample" not in str(pydicom.dcmread(next((tmp_path / "b").iterdir())).PatientName)
    assert "synthetic" in command("convert", "b", "c.nii.gz").stderr
    converted = nib.as_closest_canonical(nib.load(tmp_path / "c.nii.gz"))
    assert np.array_equal(converted.dataobj, abdomen[0].voxels)


def test_render_draws_the_liver_on_the_right_side_for_each_eye(abdomen_files, tmp_path):
    scan, labels = abdomen_files
    done = viscera(
        "render",
        scan,
        "-o",
        tmp_path / "a.png",
        "--labels",
        labels,
        "--size",
        "160x120",
        "--stereo",
    )
    assert (done.returncode, done.stderr) == (0, "")
    picture = np.asarray(Image.open(tmp_path / "a.png"), int)
    assert picture.shape == (120, 320, 3)
    for eye in np.hsplit(picture, 2):
        assert np.nonzero(eye[..., 2] > eye[..., 0] + 10)[1].mean() < 75


def test_doctor_says_what_the_machine_offers():
    done = viscera("doctor")
    assert done.returncode == 0
    assert all(topic in done.stdout for topic in ("Networks", "Vulkan", "Encoder", "Disk"))


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        ("import webapp.cli.main", "numpy django"),
        ("import django; django.setup(); import webapp.server, webapp.urls", "torch wgpu aiortc"),
    ],
)
def test_heavy_libraries_stay_out_of_the_help_and_the_web_process(code, heavy):
    listing = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", listing], capture_output=True, text=True, check=True
    )
    assert not set(heavy.split()) & set(loaded.stdout.split())
