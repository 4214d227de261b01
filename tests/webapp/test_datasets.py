import csv
import io
import json
import zipfile

import nibabel as nib
import numpy as np
import pytest
from PIL import Image

from tests.support.datasets import add_files, items_of, new_dataset, stills
from tests.support.frames import blotches, image_bytes, read_video, write_video, zipped
from tests.support.waiting import eventually


def exported(client, version):
    return zipfile.ZipFile(
        io.BytesIO(client.download(client.start(f"/api/versions/{version['id']}/export/")))
    )


def test_bad_files_are_listed_the_rest_import_and_versions_never_change(team):
    annotator, exif = team["annotator"], Image.Exif()
    exif[0x010E] = "Tester^Patient"
    first = new_dataset(
        annotator, stills(12) | {"=A1.JPG": image_bytes(blotches(70), "JPEG", exif=exif)}
    )
    before = items_of(annotator, first)
    more = stills(10, videos=6, first=11) | {
        "cut.png": image_bytes(blotches(99))[:200],
        "notes.txt": b"x",
        "Thumbs.db": b"x",
    }
    second, left_out = add_files(annotator, first["dataset"], more)

    assert {each["name"]: each["reason"][:20] for each in left_out} == {
        "cut.png": "cut.png is cut short",
        "notes.txt": "neither an image nor",
        "video5_011.png": "in the dataset alrea",
    }
    assert (second["number"], second["parent_number"], second["summary"]["items"]) == (2, 1, 22)
    assert [(each["item"]["id"], each["split"]) for each in items_of(annotator, first)] == [
        (e["item"]["id"], e["split"]) for e in before
    ]
    splits = {
        (each["item"]["group"], each["split"]) for each in [*before, *items_of(annotator, second)]
    }
    assert len(splits) == len({group for group, _ in splits}) == 7
    assert {split for _, split in splits} == {"train", "validation", "test"}

    archive = exported(annotator, second)
    assert len(list(csv.DictReader(io.StringIO(archive.read("frames.csv").decode())))) == 22
    assert archive.read("files/video0_000.png") == stills(1)["video0_000.png"]
    assert b"Tester" not in archive.read("files/=A1.JPG")
    assert "'=A1.JPG" in annotator.get(f"/api/versions/{second['id']}/table/").text


def test_a_video_is_sampled_cropped_and_tagged_from_a_spreadsheets_csv(team, tmp_path):
    annotator, frames = team["annotator"], np.zeros((55, 120, 200, 3), np.uint8)
    frames[:, :, 80:] = [blotches(at // 25, 120, 120) for at in range(55)]
    frames[:, 10:14, 5:60] = 255
    version = new_dataset(
        annotator, {"op.mp4": write_video(tmp_path / "op.mp4", frames).read_bytes()}, triplets=True
    )
    assert [each["item"]["time_s"] for each in items_of(annotator, version)] == [
        0,
        0.04,
        0.08,
        1,
        1.04,
        1.08,
        2,
        2.04,
        2.08,
    ]
    assert sum(each["item"]["duplicate"] for each in items_of(annotator, version)) == 6

    path = f"/api/datasets/{version['dataset']}"
    table = "\ufeffFile;Tags\r\nop_00001000.jpg;Blurred, FICE\r\nop_00000000.jpg;\r\n"
    table += "else.jpg;tool\r\n;\r\n"
    tagged = annotator.succeeded(
        annotator.start(f"{path}/tags/", files={"file": ("tags.csv", table.encode())})
    )
    assert tagged["left_out"] == [{"name": "else.jpg", "reason": "not in the dataset"}]
    (source,) = annotator.read(f"{path}/")["sources"]
    cropped = annotator.succeeded(
        annotator.start(
            f"{path}/crop/", json={"source": source["id"], "crop": source["suggested_crop"]}
        )
    )
    (entry,) = items_of(annotator, {"id": cropped["version"]}, tag="blur")
    assert (entry["tags"], entry["tagged_by"]) == (["blur", "narrow_band"], "table")
    picture = Image.open(io.BytesIO(annotator.get(entry["item"]["urls"]["picture"]).content))
    assert 112 < picture.width <= picture.height == 120

    uncropped = items_of(annotator, version)[0]["item"]["urls"]["picture"]
    assert team["colleague"].delete(f"/api/versions/{version['id']}/").status_code == 403
    for old in version["id"], tagged["version"]:
        annotator.delete(f"/api/versions/{old}/").raise_for_status()
    assert annotator.get(uncropped).status_code == 404


def test_clips_play_in_ranges_and_only_a_superuser_names_a_server_folder(team, tmp_path):
    write_video(tmp_path / "op.mkv", [blotches(0, 97, 65)] * 6, sound=True)
    dataset = team["admin"].make("/api/datasets/", name="Clips", kind="clips")
    path, root = f"/api/datasets/{dataset['id']}/import/", team["root"]
    assert team["admin"].post(path, json={"folder": str(tmp_path)}).status_code == 403
    (entry,) = items_of(
        root, {"id": root.succeeded(root.start(path, json={"folder": str(tmp_path)}))["version"]}
    )
    whole, part = (
        root.get(entry["item"]["urls"]["clip"], headers=wanted)
        for wanted in ({}, {"Range": "bytes=10-19"})
    )
    _, pictures, sound, _ = read_video(io.BytesIO(whole.content))
    assert (len(pictures), sound) == (6, None)
    assert (part.status_code, part.content) == (206, whole.content[10:20])


def test_a_failed_import_adds_nothing_and_deleting_a_dataset_leaves_no_file(team):
    annotator, site = team["annotator"], team["annotator"].site
    before, files = site.stored_files(), stills(3, first=7000)
    version = new_dataset(annotator, files)
    job = annotator.finished(
        annotator.start(
            f"/api/datasets/{version['dataset']}/import/", files={"file": ("a.png", b"junk")}
        )
    )
    assert job["error"].startswith("Nothing could be added. a.png is not a JPEG")
    assert len(annotator.read(f"/api/datasets/{version['dataset']}/")["versions"]) == 1
    annotator.settle()
    own = files["video0_7000.png"]
    assert site.holds(own, besides=before)
    annotator.delete(f"/api/datasets/{version['dataset']}/").raise_for_status()
    eventually(lambda: not site.holds(own, besides=before))


@pytest.mark.embedded_only
def test_approved_segmentations_join_a_dataset_without_identity_in_nnunets_layout(
    team, abdomen_files
):
    clinician, admin = team["clinician"], team["admin"]
    clinician.upload(abdomen_files[0].read_bytes(), "Tester.nii.gz")
    (segmentation,), (patient,) = clinician.all("segmentations"), clinician.all("patients")
    clinician.patch(
        f"/api/patients/{patient['id']}/", json={"name": "Tester^Ann"}
    ).raise_for_status()
    path = f"/api/datasets/{admin.make('/api/datasets/', name='Livers', kind='volumes')['id']}"
    assert admin.post(f"{path}/approved/", json={}).status_code == 403
    assert (
        "no approved segmentation"
        in clinician.finished(clinician.start(f"{path}/approved/", json={}))["error"]
    )

    clinician.post(f"/api/segmentations/{segmentation['id']}/approve/").raise_for_status()
    version = {"id": clinician.succeeded(clinician.start(f"{path}/approved/", json={}))["version"]}
    archive = exported(admin, version)
    seen = (
        admin.get(f"{path}/").text
        + json.dumps(items_of(admin, version))
        + archive.read("cases.csv").decode()
    )
    assert not any(secret in seen for secret in ("Tester", patient["id"], segmentation["id"]))
    assert json.loads(archive.read("dataset.json"))["labels"] == {
        "background": 0,
        "liver": 1,
        "lesion": 2,
        "vessel": 3,
    }
    (name,) = (
        name for name in archive.namelist() if name.startswith("labelsTr/") and name.endswith(".gz")
    )
    assert name.replace("labelsTr", "imagesTr").replace(".nii", "_0000.nii") in archive.namelist()
    labels = nib.load(archive.extract(name, abdomen_files[0].parent))
    volume_ml = np.count_nonzero(labels.dataobj) * np.prod(labels.header.get_zooms()) / 1000
    assert abs(volume_ml - segmentation["report"]["volumes_ml"]["liver"]) < 1

    again = new_dataset(
        admin,
        {name: archive.read(name) for name in archive.namelist() if name[-1] != "/"},
        "volumes",
    )
    assert (
        items_of(admin, again)[0]["item"]["group"] == items_of(admin, version)[0]["item"]["group"]
    )
    run = admin.make(
        "/api/runs/",
        name="tuned",
        task="segmentation",
        inputs={"data": [version["id"]]},
        preset="fine-tune",
        settings={"steps": 1, "batch": 1, "patch": "32,32,32"},
        start=admin.read("/api/tasks/")[0]["current"]["id"],
    )
    admin.succeeded(run["job"]["id"])
    (tuned,) = (model for model in admin.all("models") if model["name"] == "tuned")
    assert [each["name"] for each in tuned["lineage"]] == ["liver"]


def test_smoky_pairs_are_made_from_a_dataset_and_keep_its_videos_apart(team):
    annotator = team["annotator"]
    clean = new_dataset(annotator, stills(8))
    layers = {"file": ("layers.zip", zipped({"a.png": image_bytes(blotches(1))}))}
    made = annotator.post(
        f"/api/versions/{clean['id']}/smoke/",
        data={"name": "Smoky", "recipe": '{"count": 15, "side": 32}'},
        files=layers,
    ).json()
    (version,) = eventually(lambda: annotator.read(f"/api/datasets/{made['id']}/")["versions"])
    entries = items_of(annotator, version)
    assert len(entries) == 15
    assert entries[0]["item"]["urls"].keys() == {"picture", "reference", "mask", "thumbnail"}
    assert len({(each["item"]["group"], each["split"]) for each in entries}) == 4
    assert (
        "count is wrong"
        in annotator.post(
            f"/api/versions/{clean['id']}/smoke/", json={"name": "x", "recipe": {"count": 0}}
        ).text
    )
