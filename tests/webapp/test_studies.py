import gzip
import io
import zipfile
from dataclasses import replace

import nibabel as nib
import numpy as np
import pydicom
import pytest

from tests.support.dicom import ball_series, encoded, identity, series_of, zipped
from tests.support.waiting import eventually
from tests.support.world import in_site


def slice_counts(client):
    return [series["display"]["dimensions"][2] for series in client.all("series")]


def test_a_scan_without_details_is_segmented_and_exported_and_its_patient_named(
    clinician, abdomen_files
):
    job = clinician.upload(abdomen_files[0].read_bytes(), "ct.nii.gz")
    assert clinician.job(job["result"]["jobs"][0])["kind"] == "segment"
    (segmentation,), (patient,) = clinician.all("segmentations"), clinician.all("patients")
    labels = nib.Nifti1Image.from_bytes(
        gzip.decompress(clinician.get(segmentation["labels_url"]).content)
    )
    truth = nib.load(abdomen_files[1])
    assert np.allclose(labels.affine, truth.affine)
    assert ((labels.get_fdata() > 0) == (truth.get_fdata() > 0)).mean() > 0.99
    assert segmentation["report"]["volumes_ml"]["liver"] == pytest.approx(1894, rel=0.05)

    for kind, member in ("nifti", "scan.nii.gz"), ("glb", "labels.glb"):
        job = clinician.make(f"/api/segmentations/{segmentation['id']}/export/", format=kind)["job"]
        archive = zipfile.ZipFile(io.BytesIO(clinician.download(job)))
        assert {member, "report.json"} <= set(archive.namelist())

    assert patient["name"] == ""
    clinician.patch(
        f"/api/patients/{patient['id']}/", json={"name": "Müller^Zoë"}
    ).raise_for_status()
    for text, count in ("zoe MULLER", 1), ("müller, z", 1), ("miller", 0), ("%", 0):
        assert clinician.post("/api/studies/search/", json={"text": text}).json()["count"] == count


@pytest.mark.parametrize("damage", ["no scan", "cut short"])
def test_a_bad_file_fails_its_job_by_name_and_leaves_no_study(damage, clinician):
    content = b"minutes of the meeting"
    if damage == "cut short":
        *images, last = ball_series()
        content = zipped([*ball_series(), *images], last=encoded(last)[:-100])
    before = clinician.site.stored_files().keys()
    job = clinician.upload(content, "sent.zip")
    assert job["state"] == "failed"
    assert job["error"].startswith(
        {"no scan": "sent.zip is not", "cut short": "sent.zip/last is cut"}[damage]
    )
    assert clinician.all("studies") == clinician.all("patients") == []
    clinician.delete(f"/api/jobs/{job['id']}/")
    eventually(lambda: clinician.site.stored_files().keys() <= before)


def test_a_scan_without_a_liver_can_be_viewed_but_has_no_volume(clinician):
    images = ball_series()
    clinician.upload(zipped(images))
    (study,) = clinician.all("studies")
    assert "No liver was found" in study["jobs"][0]["error"]
    assert clinician.all("segmentations") == []
    assert clinician.get(f"/api/series/{'-' * 36}/slabs/1/1/").status_code == 404
    slab = clinician.get(f"/api/series/{study['series'][0]['id']}/slabs/1/1/").content
    assert slab == np.stack([image.pixel_array for image in images[16:]]).tobytes()


def test_a_study_sent_twice_is_stored_once_and_late_slices_complete_it(clinician):
    images = ball_series()
    gap = clinician.upload(zipped(images[:10] + images[15:25]))
    assert "Slices 11 to 15 of series 3 are missing" in gap["error"]
    assert clinician.all("studies") == []
    for late, slices in (images[10:15], 25), (images[25:26], 26), (images[20:], 31):
        assert clinician.upload(zipped(late))["state"] == "succeeded"
        assert slice_counts(clinician) == [slices]
    stored = clinician.site.stored_files().keys()
    assert clinician.upload(zipped(images[::-1]))["result"]["notes"] == ["This was already stored."]
    eventually(lambda: clinician.site.stored_files().keys() <= stored)
    assert len(clinician.read("/dicomweb/instances")) == 31


def test_other_pixels_under_the_same_uids_are_not_taken_for_a_copy(clinician):
    clinician.upload(zipped(images := ball_series()))
    for image in images:
        image.PixelData = (image.pixel_array + np.int16(1)).tobytes()
    assert "different images at the same positions" in clinician.upload(zipped(images))["error"]


@pytest.mark.embedded_only
def test_late_slices_outdate_a_segmentation_and_bring_a_new_one(clinician, small_abdomen):
    images = series_of(small_abdomen[0])
    clinician.upload(zipped(images[:45]))
    clinician.upload(zipped(images[45:]))
    whole, partial = clinician.all("segmentations")
    assert [
        (each["version"], each["outdated"], each["report"]["at_least"]) for each in (partial, whole)
    ] == [(1, True, True), (2, False, False)]
    assert partial["volume_texts"]["liver"].startswith("at least")
    assert clinician.post(f"/api/segmentations/{partial['id']}/approve/").status_code == 400


def test_only_the_same_person_is_one_patient(clinician):
    people = [
        {},
        {},
        {"PatientName": "Tester^Other"},
        {"PatientBirthDate": "19700505"},
        *[{"PatientID": "ANON", "PatientName": "Anonymous", "PatientBirthDate": ""}] * 2,
    ]
    clinician.upload(
        zipped([image for each in people for image in ball_series(heights=[0, 2], **each)])
    )
    assert (len(clinician.all("studies")), len(clinician.all("patients"))) == (6, 5)


def test_a_merge_lasts_and_deletion_removes_every_file(clinician):
    before = clinician.site.stored_files().keys()
    married = {"PatientName": "Tester-Smith^Terry"}
    clinician.upload(zipped(ball_series() + ball_series(**married)))
    ids = {patient["name"]: patient["id"] for patient in clinician.all("patients")}
    clinician.post(
        f"/api/patients/{ids['Tester-Smith^Terry']}/merge/", json={"into": ids["Tester^Terry"]}
    )
    clinician.upload(zipped(ball_series(**married)))
    studies = clinician.all("studies")
    assert [study["patient"]["id"] for study in studies] == [ids["Tester^Terry"]] * 3

    copy = clinician.download(clinician.start(f"/api/studies/{studies[0]['id']}/deidentify/"))
    with zipfile.ZipFile(io.BytesIO(copy)) as archive:
        assert [b"Tester" in archive.read(name) for name in archive.namelist()] == [False] * 31
    assert clinician.delete(f"/api/patients/{ids['Tester^Terry']}/").status_code == 204
    eventually(lambda: clinician.site.stored_files().keys() <= before)
    assert clinician.all("studies") == clinician.all("jobs") == []


@pytest.mark.embedded_only
def test_the_portal_phase_is_segmented_unasked_and_another_on_request(clinician, small_abdomen):
    scan, truth = small_abdomen
    early = replace(scan, voxels=scan.voxels - np.int16(40) * (truth.voxels > 0))
    same = identity(SeriesDescription="Liver")
    phases = series_of(early, AcquisitionTime="101500", **same) + series_of(
        scan, AcquisitionTime="101535", **same
    )
    clinician.upload(zipped(phases))
    series = {each["phase"]: each for each in clinician.all("series")}
    assert [len(series[phase]["segmentations"]) for phase in ("arterial", "portal venous")] == [
        0,
        1,
    ]
    assert clinician.all("studies")[0]["leading"] == series["portal venous"]["id"]
    assert "portal venous phase" in series["portal venous"]["chosen_because"]
    clinician.finished(clinician.start(f"/api/series/{series['arterial']['id']}/segment/"))
    assert len(clinician.all("segmentations")) == 2


def test_existing_labels_become_versions_that_never_change(team, abdomen_files):
    clinician, (scan, labels) = team["clinician"], abdomen_files
    clinician.upload(
        zipped([], **{"ct.nii.gz": scan.read_bytes(), "seg.nii.gz": labels.read_bytes()})
    )
    by_model, imported = clinician.all("segmentations")
    assert (imported["author"], imported["report"]["model"]) == (clinician.username, None)
    assert (by_model["author"], by_model["report"]["model"]["name"]) == (None, "liver")

    url = f"/api/segmentations/{imported['id']}/"
    assert clinician.patch(url, json={}).status_code == clinician.delete(url).status_code == 405
    assert clinician.post(f"{url}approve/").json()["approval"]["by"] == clinician.username
    exported = clinician.download(clinician.start(f"{url}export/", json={"format": "dicom-seg"}))
    seg = zipfile.ZipFile(io.BytesIO(exported)).read("labels.dcm")
    assert pydicom.dcmread(io.BytesIO(seg)).ContentLabel == "APPROVED"

    labels_url = f"/api/series/{imported['series']}/labels/"
    clinician.finished(clinician.start(labels_url, files={"file": ("labels.dcm", seg)}))
    assert (
        clinician.all("segmentations")[0]["report"]["volumes_ml"]
        == imported["report"]["volumes_ml"]
    )
    refused = clinician.finished(
        clinician.start(labels_url, files={"file": ("ct.nii.gz", scan.read_bytes())})
    )
    assert "no label map" in refused["error"]

    elsewhere = clinician.site.new_team()["clinician"]
    elsewhere.upload(exported)
    assert (
        elsewhere.all("segmentations")[1]["report"]["volumes_ml"]
        == imported["report"]["volumes_ml"]
    )


def test_the_worklist_agrees_with_the_study_and_its_queries_do_not_grow(clinician, small_abdomen):
    clinician.upload(zipped(series_of(small_abdomen[0])))
    version = clinician.all("segmentations")[0]
    clinician.make(f"/api/segmentations/{version['id']}/approve/")
    clinician.patch(
        f"/api/patients/{clinician.all('patients')[0]['id']}/", json={"name": "Núñez^A"}
    )
    (line,) = clinician.make("/api/worklist/search/", text="NUNEZ 1961")["results"]
    assert (line["result"]["volume_text"], line["result"]["approved"]) == (
        version["volume_texts"]["liver"],
        True,
    )
    assert clinician.make("/api/worklist/search/", text="tester") == {"count": 0, "results": []}
    clinician.settle()
    paths = "/api/worklist/search/", "/api/studies/search/"
    few, many = in_site(clinician.site, "crowd.queries_as_it_grows", clinician.team, paths)
    assert few == many
