import io
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydicom import uid

from inference import sources
from inference.refusal import Refusal
from inference.volumes.inventory import inventory_at, read_scan
from inference.volumes.scan import Details
from tests.support.dicom import (
    ORIENTATIONS,
    assert_is_the_ball,
    ball_series,
    encoded,
    identity,
    saved,
    zipped,
)


def test_what_is_not_a_scan_is_left_out_with_its_reason(tmp_path):
    same = identity()
    (localiser,) = ball_series(
        ORIENTATIONS["coronal"], [0], ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"], **same
    )
    (screenshot,) = ball_series(
        heights=[0], SOPClassUID=uid.SecondaryCaptureImageStorage, ImagePositionPatient=None
    )
    (report,) = ball_series(heights=[0], SOPClassUID=uid.XRayRadiationDoseSRStorage, Modality="SR")
    (index,) = ball_series(heights=[0], SOPClassUID=uid.MediaStorageDirectoryStorage)
    del report.PixelData, report.Rows, index.PixelData, index.Rows
    others = {
        "scout": encoded(localiser),
        "a/b/dose.dcm": encoded(report),
        "shot": encoded(screenshot),
        "DICOMDIR": encoded(index),
        "viewer.exe": b"MZ" + bytes(500),
        "__MACOSX/study/._IM1.dcm": b"\0\5\26\7",
        "Thumbs.db": b"x",
    }
    (path := tmp_path / "disc.zip").write_bytes(zipped(ball_series(**same), **others))
    with inventory_at(path) as inventory:
        (scan,) = inventory.scans
        assert_is_the_ball(scan.read())
    reasons = {each.name.removeprefix("disc.zip/"): each.reason for each in inventory.left_out}
    assert reasons.keys() == others.keys()
    assert "localiser" in reasons["scout"]
    assert "Dose" in reasons["a/b/dose.dcm"]


PHASES = {
    "acquisition number": lambda phase, k: {"AcquisitionNumber": phase + 1},
    "time": lambda phase, k: {"AcquisitionTime": f"10{phase:02}{k / 10:05.2f}"},
    "numbered through": lambda phase, k: {"InstanceNumber": 100 * phase + k},
    "numbered by position": lambda phase, k: {"InstanceNumber": 3 * k + phase},
}


@pytest.mark.parametrize(
    ("marks", "offset_mm"),
    [*((name, 0) for name in PHASES), ("acquisition number", 0.7), ("time", 0.7)],
)
def test_phases_under_one_series_uid_become_a_volume_each(marks, offset_mm, tmp_path):
    same = identity()
    for phase in range(3):
        images = ball_series(heights=np.arange(-30, 31, 2) + phase * offset_mm, **same)
        for k, image in enumerate(images):
            image.set_pixel_data(image.pixel_array + np.int16(10 * phase), "MONOCHROME2", 16)
            image.update(PHASES[marks](phase, k))
        saved(images, tmp_path, prefix="CBA"[phase])
    with pytest.raises(Refusal, match=r"3 scans.*3\.2 for series 3, part 2 of 3"):
        read_scan(tmp_path)
    volumes = [read_scan(tmp_path, f"3.{number}") for number in (1, 2, 3)]
    assert [(volume.shape[2], volume.voxels.max()) for volume in volumes] == [
        (31, 200),
        (31, 210),
        (31, 220),
    ]


def test_step_and_shoot_acquisitions_are_not_split(tmp_path):
    images = ball_series()
    for k, image in enumerate(images):
        image.AcquisitionNumber, image.AcquisitionTime = k // 8, f"1000{10 * (k // 8):02}"
    assert_is_the_ball(read_scan(saved(images, tmp_path)))


def test_a_series_is_chosen_by_number_or_uid(tmp_path):
    saved(ball_series(SeriesNumber=1, heights=range(4)), tmp_path / "a")
    saved(wanted := ball_series(SeriesNumber=7), tmp_path / "b")
    for series in "7", wanted[0].SeriesInstanceUID:
        assert_is_the_ball(read_scan(tmp_path, series))
    with pytest.raises(Refusal, match="no series 9"):
        read_scan(tmp_path, "9")


def test_anonymised_scans_in_separate_folders_stay_apart(tmp_path):
    blank = dict.fromkeys(identity(), "")
    for name in "ab":
        saved(ball_series(**blank), tmp_path / name)
    with inventory_at(tmp_path) as inventory:
        assert [len(scan.sources) for scan in inventory.scans] == [31, 31]


@pytest.mark.parametrize(
    ("charset", "name"),
    [
        ("ISO_IR 100", "Müller^Jürgen"),
        ("ISO_IR 192", "Nguyễn^Thảo"),
        (["", "ISO 2022 IR 87"], "Yamada^Tarou=山田^太郎"),
    ],
)
def test_names_are_read_in_their_character_set(charset, name, tmp_path):
    saved(ball_series(SpecificCharacterSet=charset, PatientName=name), tmp_path)
    with inventory_at(tmp_path) as inventory:
        assert inventory.scans[0].details.patient_name == name


@pytest.mark.parametrize(
    "identifier", ["", "0", "0000", "1", "ANON", "Anonymous", "unknown", "NO_ID"]
)
def test_a_generic_id_identifies_nobody(identifier):
    assert Details(identifier, "Tester^Terry", "19610318").lasting_identity is None


@pytest.mark.parametrize("name", ["../outside", "/etc/outside", "C:\\outside", "a/../../outside"])
def test_a_zip_that_points_outside_itself_is_refused(name, tmp_path):
    (path := tmp_path / "bad.zip").write_bytes(zipped([], **{name: b"x"}))
    with pytest.raises(Refusal, match=r"bad\.zip names a file outside itself"):
        read_scan(path)


@pytest.mark.parametrize(("claimed", "message"), [(2 << 30, "far more than"), (40 << 30, "32 GiB")])
def test_a_zip_bomb_is_refused_before_unpacking(claimed, message, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "bomb.zip", "w") as archive:
        archive.writestr("scan", b"x")
        archive.filelist[0].file_size = claimed
    with pytest.raises(Refusal, match=message):
        read_scan(path)


def test_zips_within_zips_are_unpacked_up_to_the_limits(tmp_path):
    (path := tmp_path / "outer.zip").write_bytes(zipped([], **{"inner.zip": zipped(ball_series())}))
    assert_is_the_ball(read_scan(path))
    with pytest.raises(Refusal, match="more than 20 files"):
        sources.unpacked(sources.sources_at(path), tmp_path, most_files=20)


def test_a_folder_past_the_limit_is_refused_and_not_cut_short(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILES", 20)
    with pytest.raises(Refusal, match="more than 20 files"):
        sources.sources_at(saved(ball_series(), tmp_path))


def test_a_header_that_claims_a_huge_size_is_refused(tmp_path):
    with pytest.raises(Refusal, match="IM0 claims to be"):
        read_scan(saved(ball_series(heights=[0, 1], Rows=65535, Columns=65535), tmp_path))


PAIR = [
    encoded(each)
    for each in ball_series(heights=[0, 2], StudyInstanceUID="1.2", SeriesInstanceUID="1.3")
]


@given(
    changes=st.lists(st.tuples(st.integers(132, 1000), st.integers(0, 255)), min_size=1, max_size=6)
)
def test_a_damaged_header_is_read_or_refused_but_never_crashes(changes, tmp_path_factory):
    damaged = io.BytesIO(PAIR[0])
    for at, value in changes:
        damaged.getbuffer()[at] = value
    path = tmp_path_factory.mktemp("fuzz") / "a.zip"
    path.write_bytes(zipped([], a=damaged.getvalue(), b=PAIR[1]))
    try:
        outcome = read_scan(path).voxels.ndim
    except Refusal as refusal:
        outcome = str(refusal)[-1]
    assert outcome in {3, "."}
