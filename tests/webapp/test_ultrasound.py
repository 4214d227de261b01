import io
import zipfile

import numpy as np
from PIL import Image

from tests.support.dicom import ball_series, encoded, zipped
from tests.support.frames import image_bytes, quadrants, write_video
from tests.support.ultrasound import CONFIGURATION, as_metaimage, bead_sweep, cine, region, screen
from tests.support.waiting import eventually
from tests.webapp.test_dicomweb import client_of

PICTURES = [screen(seed)[0] for seed in range(3)]


def video_of(pictures, folder):
    write_video(folder / "video.mp4", pictures)
    return (folder / "video.mp4").read_bytes()


def test_a_zip_of_all_kinds_is_one_study_that_exports_no_ultrasound(team, tmp_path):
    clinician, images = team["clinician"], ball_series()
    loop = cine(
        PICTURES,
        StudyInstanceUID=images[0].StudyInstanceUID,
        SequenceOfUltrasoundRegions=[region((0, 0, 319, 239), (0.04, 0.04))],
    )
    others = {
        "us/IM1": encoded(loop),
        "us/damaged": encoded(cine(PICTURES))[:-999],
        "sweep.igs.mha": as_metaimage(*bead_sweep(lost=(3, 4), calibrated=False)),
        "sweep_config.xml": CONFIGURATION,
        "screen.mp4": video_of(PICTURES, tmp_path),
        "endoscopy.mp4": video_of([quadrants()] * 2, tmp_path),
        "logo.png": image_bytes(PICTURES[0]),
    }
    result = clinician.upload(content := zipped(images, **others))["result"]
    assert result["notes"] == ["sweep.igs.mha: Left out for invalid tracking: 2 of 30 frames."]
    assert {each["name"].split("/")[-1]: each["reason"][:14] for each in result["left_out"]} == {
        "damaged": "not usable as ",
        "endoscopy.mp4": "a video that i",
        "logo.png": "a picture, and",
    }
    stored = set(clinician.site.stored_files())
    assert clinician.upload(content)["result"]["notes"] == ["This was already stored."]
    eventually(lambda: set(clinician.site.stored_files()) <= stored)

    (study,) = clinician.all("studies")
    clips = {each["name"]: each for each in clinician.all("clips")}
    assert {name: (c["summary"], len(c["regions"])) for name, c in clips.items()} == {
        "IM1": ("Cine loop, 3 frames", 1),
        "sweep.igs.mha": ("Tracked sweep, 30 frames", 1),
        "screen.mp4": ("Cine loop, 3 frames", 0),
    }
    assert {each["modality"]: each["id"] for each in study["series"]}["US"] == clips[
        "sweep.igs.mha"
    ]["volume"]

    path = f"/api/clips/{clips['IM1']['id']}/"
    for rendition, name_shows in ("original", True), ("cleaned", False):
        start, end = clinician.read(f"{path}timeline/")[rendition][1:3]
        jpeg = clinician.get(
            f"{path}reels/{rendition}/", headers={"Range": f"bytes={start}-{end - 1}"}
        )
        frame = np.array(Image.open(io.BytesIO(jpeg.content)), int)
        assert (np.abs(frame - PICTURES[1])[:60, :80].mean() < 2) == name_shows
    refused = clinician.post(f"{path}place/", json={"series": study["series"][0]["id"]})
    assert "liver has been segmented" in refused.text
    for outsider in team["annotator"], clinician.site.new_team()["clinician"]:
        parts = "", "timeline/", "reels/original/", "targets/"
        assert {outsider.get(path + part).status_code for part in parts} == {404}
        assert (
            outsider.post(
                "/api/clips/", data={"study": study["id"]}, files={"file": b"x"}
            ).status_code
            == 404
        )

    job = clinician.start(f"/api/studies/{study['id']}/deidentify/")
    assert len(zipfile.ZipFile(io.BytesIO(clinician.download(job))).namelist()) == len(images)
    assert "burnt" in clinician.job(job)["result"]["notes"][0]

    assert clinician.delete(f"/api/clips/{clips['sweep.igs.mha']['id']}/").status_code == 204
    assert [each["modality"] for each in clinician.all("series")] == ["CT"]


def test_ultrasound_joins_its_patient_and_what_names_nobody_stays_apart(clinician, tmp_path):
    before = set(clinician.site.stored_files())
    client_of(clinician).store_instances([cine(PICTURES), still := cine(PICTURES[0])])
    found = client_of(clinician).retrieve_instance(
        still.StudyInstanceUID, still.SeriesInstanceUID, still.SOPInstanceUID
    )
    assert found.PixelData == still.PixelData
    clinician.upload(video_of(PICTURES, tmp_path), "screen.mp4")
    assert sorted(each["name"] for each in clinician.all("patients")) == ["", "Tester^Terry"]

    study = clinician.all("studies")[-1]["id"]
    files = {"file": ("frame.png", image_bytes(PICTURES[0]))}
    assert clinician.succeeded(clinician.start("/api/clips/", data={"study": study}, files=files))[
        "studies"
    ] == [study]
    assert clinician.read(f"/api/clips/?study={study}")["count"] == 2
    for patient in clinician.all("patients"):
        clinician.delete(f"/api/patients/{patient['id']}/").raise_for_status()
    eventually(lambda: set(clinician.site.stored_files()) <= before)


def test_the_studio_despeckles_without_a_model(team):
    annotator, files = team["annotator"], {"file": ("frame.png", image_bytes(PICTURES[0]))}
    made = annotator.post("/api/conversions/", data={"model": "despeckle"}, files=files).json()
    annotator.succeeded(made["job"]["id"])
    result = annotator.get(f"/api/conversions/{made['id']}/files/result/").content
    tissue = np.s_[170:200, 150:190]
    assert np.array(Image.open(io.BytesIO(result)))[tissue].std() < PICTURES[0][tissue].std() / 2
