import json

import nibabel as nib
import numpy as np
import pytest

from inference.refusal import Refusal
from inference.segmentation.datasets.layouts import open_dataset

NAMES = ["a", "b", "c"]


def write(path, affine=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    voxels = (np.indices((4, 5, 6))[0] % 3).astype(np.uint8)
    nib.save(nib.Nifti1Image(voxels, np.eye(4) if affine is None else affine), path)


@pytest.fixture
def cases(tmp_path):
    for name in NAMES:
        write(tmp_path / name / "ct.nii.gz")
        write(tmp_path / name / "labels.nii.gz")
    return tmp_path


@pytest.mark.parametrize(
    ("suffix", "description"),
    [
        (
            "_0000",
            {"channel_names": {"0": "CT"}, "labels": {"background": 0, "Liver": 1, "tumor": 2}},
        ),
        ("", {"modality": {"0": "CT"}, "labels": {"0": "background", "1": "liver", "2": "cancer"}}),
    ],
    ids=["nnU-Net", "Decathlon"],
)
def test_described_layouts_are_read(suffix, description, tmp_path):
    for name in NAMES:
        write(tmp_path / "imagesTr" / f"{name}{suffix}.nii.gz")
        write(tmp_path / "labelsTr" / f"{name}.nii.gz")
    (tmp_path / "imagesTr" / "._a.nii.gz").write_text("left by macOS")
    (tmp_path / "dataset.json").write_text(json.dumps(description))
    dataset = open_dataset(tmp_path)
    assert [case.name for case in dataset.cases] == NAMES
    assert (dataset.modality, dataset.structures) == ("CT", ["liver", "lesion"])


def test_lits_labels_follow_their_scans_header(tmp_path):
    write(tmp_path / "batch 1" / "volume-7.nii", np.diag([-0.7, 0.7, 5, 1]))
    write(tmp_path / "segmentations" / "segmentation-7.nii")
    dataset = open_dataset(tmp_path)
    scan, labels = dataset.read(dataset.cases[0])
    assert np.array_equal(scan.voxels, labels.voxels)


def test_labels_on_another_grid_are_refused(cases):
    write(cases / "a" / "labels.nii.gz", np.diag([2, 1, 1, 1]))
    dataset = open_dataset(cases)
    with pytest.raises(Refusal, match="labels of a are not on its scan's grid"):
        dataset.read(dataset.cases[0])


@pytest.mark.parametrize(
    "table",
    [
        "case,patient,labelled\na,p1,liver\nb,p2,liver+lesion\nc,p1,liver\n",
        "\ufeffMy cases;;\r\n\r\nPatient ;Case;Labelled\r\n"
        "P1;a;Liver\r\n;;\r\np2;b;liver + lesion\r\np1;c;liver",
    ],
    ids=["clean", "from a spreadsheet"],
)
def test_one_patients_scans_are_never_on_both_sides(table, cases):
    (cases / "cases.csv").write_text(table, "utf-8")
    parts = open_dataset(cases).split("p1")
    assert [case.name for case in parts["test"]] == ["a", "c"]
    assert [case.labelled for case in parts["train"]] == [{"liver", "lesion"}]


def test_a_case_missing_from_the_table_is_not_guessed(cases):
    (cases / "cases.csv").write_text("case,patient\na,p1\nb,p2\n")
    with pytest.raises(Refusal, match="no row for c"):
        open_dataset(cases)
