import csv
import io
import json
from itertools import groupby

from safetensors import safe_open
from safetensors.numpy import load_file, save

from inference.models.locating import BUNDLED, CARD_KEY
from inference.splits import digest
from tests.support.datasets import items_of, new_dataset
from tests.support.dicom import ball_series, series_of, zipped
from tests.support.frames import blotches, image_bytes
from tests.support.pairs import pair_files, start_run
from tests.support.waiting import eventually
from tests.support.world import CUTS


def events(client, **wanted):
    return client.make("/api/audit/search/", **wanted)["results"][::-1]


def test_the_log_tells_a_patients_story_and_outlasts_them_without_their_name(team, small_abdomen):
    clinician, root, admin = team["clinician"], team["root"], team["admin"]
    images = series_of(small_abdomen[0])
    study = clinician.upload(zipped(images))["result"]["studies"][0]
    for _ in range(3):
        found = root.read(f"/api/studies/{study}/")
    patient, version = found["patient"], found["series"][0]["standing"]
    root.make(f"/api/segmentations/{version}/remnant/", **CUTS)
    root.make("/api/worklist/search/", text="tester")
    root.patch(f"/api/patients/{patient['id']}/", json={"identifier": "new-7"})
    root.get(f"/api/segmentations/{version}/labels/")
    root.make(f"/api/segmentations/{version}/export/", format="raw")
    root.get(f"/dicomweb/studies/{images[0].StudyInstanceUID}")
    assert admin.get(f"/api/studies/{study}/").status_code == 404
    assert {each["patient_name"] for each in events(clinician)} == {patient["display_name"]}
    clinician.delete(f"/api/patients/{patient['id']}/").raise_for_status()

    for identifier in patient["identifier"], " NEW-7":
        story = [
            (e["username"], e["action"], e["what"]) for e in events(admin, identifier=identifier)
        ]
        assert story.count((root.username, "saw", "study")) < 3  # Ten minutes may end among them.
        assert [each for each, _ in groupby(story)] == [
            (clinician.username, "changed", "import"),
            (clinician.username, "changed", "segmentation by a model"),
            (root.username, "saw", "study"),
            (root.username, "saw", "list of studies"),
            (root.username, "changed", "patient"),
            (root.username, "exported", "segmentation: labels"),
            (root.username, "exported", "segmentation: export"),
            (root.username, "exported", "DICOMweb"),
            (clinician.username, "saw", "audit log"),
            (clinician.username, "deleted", "patient"),
        ]
    assert events(team["annotator"]) == events(admin, identifier="new") == []
    table = admin.post("/api/audit/table/", json={"action": "exported"}).content.decode("utf-8-sig")
    assert [row["patient"] for row in csv.DictReader(io.StringIO(table))] == [patient["id"]] * 3
    stored = str(admin.site.sql(f"SELECT * FROM audit_event WHERE team_id = {admin.team}"))
    assert not any(word in stored for word in ("Tester", "new-7"))


def test_a_merged_patient_is_traced_to_datasets_and_models_and_withdrawn_byte_for_byte(
    team, abdomen_files
):
    root, site = team["root"], team["root"].site
    root.upload(abdomen_files[0].read_bytes())
    root.make(f"/api/segmentations/{root.all('segmentations')[0]['id']}/approve/")
    volumes = root.make("/api/datasets/", name="Livers", kind="volumes")["id"]
    first = root.succeeded(root.start(f"/api/datasets/{volumes}/approved/", json={}))["version"]
    group = items_of(root, {"id": first})[0]["item"]["group"]

    # Frames of theirs in one pack with another's, as smoky pairs of two flights would be.
    before = site.stored_files()
    theirs, anothers = (image_bytes(blotches(9000 + 2 * root.team + n)) for n in range(2))
    table = f"file,group\na.png,{group}\nb.png,another".encode()
    mixed = new_dataset(
        root, {"a.png": theirs, "b.png": anothers, "frames.csv": table}, name="Mixed"
    )
    model = retrained("desmoking", [digest(f"video {group}")])
    root.succeeded(root.start("/api/models/", files={"file": ("m.safetensors", model)}))
    old = root.all("patients")[0]["id"]
    root.upload(zipped(ball_series()))
    patient = root.all("patients")[0]["id"]
    root.make(f"/api/patients/{old}/merge/", into=patient)

    derived = root.read(f"/api/patients/{patient}/derived/")
    assert sorted((each["name"], each["items"]) for each in derived["datasets"]) == [
        ("Livers", 1),
        ("Mixed", 1),
    ]
    assert [(each["name"], each["in_use"]) for each in derived["models"]] == [("desmoking", False)]
    assert site.holds(theirs, besides=before)
    named = {name.replace("op0", group): content for name, content in pair_files().items()}
    run = start_run(root, new_dataset(root, named, "pairs", "Pairs"), steps=2000)
    eventually(lambda: root.read(f"/api/runs/{run['id']}/")["history"])
    job = root.start(f"/api/patients/{patient}/withdraw/")
    assert team["annotator"].post(f"/api/jobs/{job}/cancel/").status_code == 404
    root.delete(f"/api/patients/{patient}/").raise_for_status()
    root.succeeded(job)
    restarted = "SELECT count(*) FROM jobs_job WHERE kind = 'train' AND state = 'running'"
    eventually(lambda: site.sql(f"{restarted} AND attempt = 2 AND team_id = {root.team}")[0][0])
    assert "delete the run" in root.delete(f"/api/jobs/{run['job']['id']}/").text
    root.delete(f"/api/runs/{run['id']}/").raise_for_status()
    assert root.read(f"/api/versions/{first}/")["summary"]["items"] == 0
    (kept,) = items_of(root, mixed)
    assert root.get(f"/api/items/{kept['item']['id']}/picture/").content == anothers
    eventually(lambda: not site.holds(theirs, besides=before))


def retrained(name, trained_on):
    """A bundled model's bytes, with a card that says it learnt from these."""
    with safe_open(path := BUNDLED / f"{name}.safetensors", "numpy") as file:
        card = json.loads(file.metadata()[CARD_KEY]) | {"trained_on": trained_on}
    return save(load_file(path), {CARD_KEY: json.dumps(card)})
