import numpy as np
import pytest

from inference.liver.corrections import Edit, correct
from inference.liver.measurements import measure
from inference.refusal import Refusal
from inference.volumes.structures import LIVER_STRUCTURES
from inference.volumes.volume import LabelMap, Volume


def twins(structures=LIVER_STRUCTURES):
    """A block of liver with two lesions of one size. Its columns run as the viewer's do."""
    voxels, affine = np.zeros((30, 20, 10), np.uint8), np.diag([-2.0, -5, 10, 1])
    voxels[2:28, 2:18, 1:9] = 1
    voxels[4:7, 4:7, 4] = voxels[20:23, 10:13, 4] = min(len(structures), 2)
    scan, labels = Volume(np.int16(50) * voxels, affine), LabelMap(voxels, affine)
    return scan, labels, measure(scan, labels, structures, hounsfield=True, warnings=["Kept."])


def test_verdicts_follow_their_lesions_through_renumbering():
    scan, labels, report = twins()
    kept, dropped = report.lesions
    edits = [Edit(verdict="reject", lesion=2), Edit(label=2, runs=[(3, 15, 7, 20)])]
    second = correct(scan, labels, report, edits, "Ada", True)
    assert labels.voxels[3:23, 15, 7].tolist() == [2] * 20
    assert second.volumes_ml == {**report.volumes_ml, "lesion": 2.9}
    drawn, candidate = second.lesions
    assert (drawn.accepted, candidate.accepted) == (True, False)
    assert candidate.centre_ras_mm == kept.centre_ras_mm != dropped.centre_ras_mm

    third = correct(scan, labels, second, [Edit(verdict="accept", lesion=2)], "Ben", True)
    assert [each.accepted for each in third.lesions] == [True, True]
    assert (third.corrected_by, third.rejected_lesions) == (["Ada", "Ben"], 1)
    assert third.warnings == ["Kept."]


def test_painting_a_structure_assesses_it_and_reaching_the_edge_is_noticed():
    scan, labels, report = twins(["liver"])
    after = correct(scan, labels, report, [Edit(label=2, runs=[(5, 5, 0, 9)])], "Ada", True)
    assert (after.volumes_ml["lesion"], list(after.not_assessed)) == (0.9, ["vessel"])
    assert (after.at_least, len(after.warnings)) == (True, 2)
    again = correct(scan, labels, after, [Edit(label=0, runs=[(5, 5, 0, 9)])], "Ada", True)
    assert (again.at_least, again.warnings) == (False, ["Kept."])

    everything = [(0, row, slice_, 30) for row in range(20) for slice_ in range(10)]
    with pytest.raises(Refusal, match="nothing labelled"):
        correct(scan, labels, again, [Edit(label=0, runs=everything)], "Ada", True)
