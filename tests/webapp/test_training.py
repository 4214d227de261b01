import pickle

import pytest
import torch
from safetensors.torch import load

from inference.models.locating import BUNDLED
from tests.support.datasets import new_dataset, stills
from tests.support.pairs import pair_files, start_run
from tests.support.waiting import eventually


def read_run(admin, run):
    return admin.read(f"/api/runs/{run['id']}/")


def weights_of(admin, run):
    admin.succeeded(run["job"]["id"])
    return load(admin.get(f"/api/models/{read_run(admin, run)['model']['id']}/file/").content)


@pytest.mark.embedded_only
def test_a_run_that_is_killed_and_then_paused_ends_with_the_weights_of_one_left_alone(team):
    admin, site = team["admin"], team["admin"].site
    version = new_dataset(admin, pair_files(), "pairs")
    longer = {"steps": 240, "validations": 12}
    alone = weights_of(admin, start_run(admin, version, **longer))
    idle, run = set(site.children()), start_run(admin, version, **longer)

    def validations():
        return len((read_run(admin, run)["history"] or {}).get("validations", []))

    eventually(lambda: validations() >= 2)
    (trainer,) = set(site.children()) - idle
    trainer.kill()
    killed_at = validations()
    eventually(lambda: validations() > killed_at)
    admin.make(f"/api/runs/{run['id']}/pause/")
    assert admin.finished(run["job"]["id"])["state"] == "cancelled"
    assert read_run(admin, run)["model"] is None
    admin.make(f"/api/runs/{run['id']}/resume/")
    resumed = weights_of(admin, run)
    assert all(torch.equal(alone[name], resumed[name]) for name in alone)
    # The kill may have left one on its way to the row, for the daily tidying.
    eventually(lambda: sum(name.startswith("checkpoints/") for name in site.stored_files()) <= 1)


def test_what_does_not_fit_is_refused_before_training_starts(team):
    admin = team["admin"]
    frames, pairs = new_dataset(admin, stills(4)), new_dataset(admin, pair_files(4), "pairs")
    liver = admin.read("/api/tasks/")[0]["current"]["id"]
    good = {"name": "x", "task": "desmoking", "inputs": {"data": [pairs["id"]]}}
    for changes, cause in [
        ({"inputs": {"data": [frames["id"]]}}, "holds images. Smoke removal needs pairs"),
        ({"task": "translation"}, "needs a dataset version for"),
        ({"settings": {"crop": 33}}, "The setting crop is wrong"),
        ({"start": liver}, "liver is a segmentation model"),
    ]:
        assert cause in admin.post("/api/runs/", json=good | changes).json()["detail"]
    assert team["annotator"].post("/api/runs/", json=good).status_code == 403
    assert admin.all("runs") == []


def test_models_are_checked_on_upload_and_never_scored_on_what_they_learnt_from(team):
    admin = team["admin"]

    def upload(content, **data):
        return admin.finished(
            admin.start("/api/models/", files={"file": ("m.safetensors", content)}, data=data)
        )

    surgery = (BUNDLED / "surgery.safetensors").read_bytes()
    assert "it is a pickle" in upload(pickle.dumps({}))["error"]
    assert "cut short" in upload(surgery[:-100])["error"]
    assert (
        "a video-translation model, not one for desmoking"
        in upload(surgery, task="desmoking")["error"]
    )
    assert admin.post("/api/models/", json={"name": "hf://some/one"}).status_code == 403

    version = new_dataset(admin, pair_files(), "pairs")
    run = start_run(admin, version, steps=4)
    admin.succeeded(run["job"]["id"])
    path = f"/api/models/{read_run(admin, run)['model']['id']}"
    assert (
        "Compare it with desmoking first"
        in admin.post(f"{path}/promote/", json={"reason": "New"}).text
    )
    all_as_test = new_dataset(
        admin, {f"test/{name}": content for name, content in pair_files(2).items()}, "pairs"
    )
    scores = [
        admin.make(f"{path}/evaluate/", inputs={"data": [each["id"]]})
        for each in (version, all_as_test)
    ]
    admin.succeeded(scores[0]["job"]["id"])
    assert (
        len(admin.read(f"/api/scores/{scores[0]['id']}/")["cases"])
        == version["summary"]["splits"]["test"]
    )
    assert (
        "was trained on the patients or videos" in admin.finished(scores[1]["job"]["id"])["error"]
    )

    content = admin.get(f"{path}/file/").content
    admin.delete(f"{path}/").raise_for_status()
    assert admin.read(f"/api/models/{upload(content)['result']['model']}/")["name"] == "ours"


def test_an_experiment_runs_on_a_dataset_with_its_boxes(team):
    admin, files = team["admin"], stills(6, videos=3)
    boxes = "\n".join(["file,xmin,ymin,xmax,ymax", *(f"{name},10,10,50,40" for name in files)])
    version = new_dataset(admin, files | {"tool-boxes.csv": boxes.encode()})
    started = admin.make(
        "/api/experiments/", name="instruments", inputs={"data": [version["id"]]}, minutes=1
    )
    admin.succeeded(started["job"]["id"])
    found = admin.read(f"/api/experiments/{started['id']}/")
    assert [row[0] for row in found["tables"][0]] == [
        "2 frames of 1 video",
        "Clean",
        "Smoky",
        "Desmoked",
    ]
    assert admin.get(found["sheet_url"]).headers["Content-Type"] == "image/jpeg"
