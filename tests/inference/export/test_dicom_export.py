import highdicom as hd
import numpy as np
import pydicom
import pytest
from dicomanonymizer.dicom_anonymization_databases import dicomfields_2024b as profile

from inference.export.deidentify import write_deidentified
from inference.export.dicom_result import Issue
from inference.export.references import References, as_stack
from inference.export.results import write_dicom_results
from inference.liver.measurements import measure
from inference.refusal import Refusal
from inference.sources import Source, sources_at
from inference.volumes.imported_labels import import_labels
from inference.volumes.inventory import read_scan, take_inventory
from inference.volumes.scan import Details
from inference.volumes.volume import LabelMap
from tests.support.dicom import (
    ORIENTATIONS,
    assert_is_the_ball,
    ball_series,
    dciodvfy_errors,
    identity,
    saved,
)

THRESHOLDS = [-900, -400, 150]


def references_to(images, folder):
    (stack,) = take_inventory(sources_at(saved(images, folder / "images"))).scans
    return References.of(stack, "seed")


def exported(references, folder, issue=None):
    """Shells of the ball as three labels, so each image's own pixels say what its SEG must be."""
    scan = references.stack.read()
    labels = LabelMap(np.digitize(scan.voxels, THRESHOLDS).astype(np.uint8), scan.voxel_to_world)
    report = measure(scan, labels, ["liver", "lesion", "vessel"], hounsfield=True)
    paths = write_dicom_results(labels, report, references, issue or Issue("first"), folder)
    assert [dciodvfy_errors(path) for path in paths] == [[], []]
    return scan, labels, report, paths


def share_that_agrees(seg_path, images):
    """Read with pydicom alone, and laid on the source images by position."""
    seg = pydicom.dcmread(seg_path)
    planes = {tuple(image.ImagePositionPatient): np.zeros((48, 64), int) for image in images}
    for groups, frame in zip(seg.PerFrameFunctionalGroupsSequence, seg.pixel_array, strict=True):
        number = groups.SegmentIdentificationSequence[0].ReferencedSegmentNumber
        planes[tuple(groups.PlanePositionSequence[0].ImagePositionPatient)] += number * frame
    shared = seg.SharedFunctionalGroupsSequence[0]
    assert (
        shared.PlaneOrientationSequence[0].ImageOrientationPatient
        == images[0].ImageOrientationPatient
    )
    assert shared.PixelMeasuresSequence[0].PixelSpacing == images[0].PixelSpacing
    expected = np.digitize([image.pixel_array for image in images], THRESHOLDS)
    return (np.array(list(planes.values())) == expected)[expected > 0].mean()


@pytest.mark.parametrize("orientation", ORIENTATIONS.values(), ids=ORIENTATIONS)
def test_the_seg_matches_voxel_for_voxel_in_every_orientation(orientation, tmp_path):
    images = ball_series(orientation)[::-1]
    scan, labels, _, (seg, _) = exported(references_to(images, tmp_path), tmp_path)
    assert share_that_agrees(seg, images) == 1
    assert np.array_equal(import_labels(Source("seg", seg), scan)[0].voxels, labels.voxels)


def test_a_tilted_series_gets_its_seg_on_its_own_slices(tmp_path):
    images = ball_series(((1, 0, 0), (0, 0.96, 0.28)), table=(0, 0, 1))
    scan, labels, _, (seg, _) = exported(references_to(images, tmp_path), tmp_path)
    assert share_that_agrees(seg, images) > 0.85
    assert np.array_equal(import_labels(Source("seg", seg), scan)[0].voxels, labels.voxels)


@pytest.mark.parametrize(
    ("name", "counts"), [("kidney_cyst_left", False), ("Colon cancer in the liver", True)]
)
def test_a_lesion_of_another_organ_is_not_imported_as_the_livers(name, counts, tmp_path):
    scan, _, _, (path, _) = exported(references_to(ball_series(), tmp_path), tmp_path)
    seg = pydicom.dcmread(path)
    seg.SegmentSequence[1].SegmentLabel = name
    seg.save_as(path)
    labels, _, notes = import_labels(Source("seg", path), scan)
    assert (labels.voxels == 2).any() == counts
    assert notes == ([] if counts else [f"These segments were left out: {name}."])


def test_an_anonymised_series_exports_as_valid_dicom(tmp_path):
    images = ball_series(
        **{**dict.fromkeys(identity()), "SOPInstanceUID": "", "PatientSex": "Male"}
    )
    *_, (seg, _) = exported(references_to(images, tmp_path), tmp_path)
    assert share_that_agrees(seg, images) == 1


@pytest.mark.parametrize(
    ("charset", "name"),
    [("ISO_IR 100", "Müller^Jürgen"), (["", "ISO 2022 IR 87"], "Yamada^Tarou=山田^太郎")],
)
def test_names_are_exported_intact(charset, name, tmp_path):
    *_, paths = exported(
        references_to(ball_series(SpecificCharacterSet=charset, PatientName=name), tmp_path),
        tmp_path,
    )
    assert [str(pydicom.dcmread(path).PatientName) for path in paths] == [name, name]


def test_approval_is_a_new_instance_that_names_what_it_replaces(tmp_path):
    references = references_to(ball_series(), tmp_path)
    *_, report, paths = exported(references, tmp_path)
    old_seg, old_report = pydicom.dcmread(paths[0]), hd.sr.srread(paths[1])
    assert (old_seg.ContentLabel, old_report.VerificationFlag) == ("UNREVIEWED", "UNVERIFIED")
    liver = old_report.content.get_volumetric_roi_measurement_groups()[0].get_measurements()[0]
    assert (liver.name.meaning, liver.value) == ("Volume", report.volumes_ml["liver"])

    exported(references, tmp_path, Issue("second", "Tester^Toni", "Surgery", Issue("first")))
    seg, verified = map(pydicom.dcmread, paths)
    assert (seg.ContentLabel, verified.VerificationFlag) == ("APPROVED", "VERIFIED")
    assert (
        seg.SourceInstanceSequence[0].ReferencedSOPInstanceUID
        == old_seg.SOPInstanceUID
        != seg.SOPInstanceUID
    )
    earlier = verified.PredecessorDocumentsSequence[0].ReferencedSeriesSequence[0]
    assert earlier.ReferencedSOPSequence[0].ReferencedSOPInstanceUID == old_report.SOPInstanceUID


@pytest.mark.parametrize("modality", ["CT", "MR"])
def test_a_scan_that_was_not_dicom_gets_valid_images_to_refer_to(modality, tmp_path):
    volume = read_scan(saved(ball_series(ORIENTATIONS["coronal"]), tmp_path / "in"))
    stack = as_stack(volume, Details(), modality, tmp_path / "out")
    assert dciodvfy_errors(stack.sources[0].path) == []
    assert_is_the_ball(exported(References.of(stack, "seed"), tmp_path)[0])


def test_nothing_on_the_confidentiality_profiles_list_survives(tmp_path):
    listed = [
        tag
        for tag in profile.ALL_TAGS
        if len(tag) == 2 and pydicom.datadict.dictionary_has_tag(tag)
    ]
    texts = [
        tag
        for tag in listed
        if pydicom.datadict.dictionary_VR(tag) in {"LO", "SH", "PN", "LT", "ST", "UT"}
        and tag[0] > 4
    ]
    assert len(texts) > 200
    images = ball_series(
        KVP=120, AcquisitionNumber=1, PatientPosition="HFS", BodyPartExamined="LIVER"
    )
    for image in images:
        for tag in texts:
            image.add_new(tag, pydicom.datadict.dictionary_VR(tag), "SECRET")
        image.private_block(0x0009, "SECRET", create=True).add_new(1, "LO", "SECRET")
    (out := tmp_path / "out").mkdir()
    write_deidentified(references_to(images, tmp_path), "someone", "key", out)
    identifying = [
        "SECRET",
        "19610318",
        "20260214",
        images[0].StudyInstanceUID,
        images[0].SOPInstanceUID,
    ]
    for path in out.iterdir():
        assert not [each for each in identifying if each.encode() in path.read_bytes()]
    assert dciodvfy_errors(path) == []
    assert_is_the_ball(read_scan(out))


def test_burnt_in_text_is_not_passed_off_as_de_identified(tmp_path):
    with pytest.raises(Refusal, match="burnt into"):
        write_deidentified(
            references_to(ball_series(BurnedInAnnotation="YES"), tmp_path), "", "", tmp_path
        )
