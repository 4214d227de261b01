"""A miniature cascade on generated scans: that the parts join up, and not how well they do."""

import json
import shutil
from dataclasses import replace

import nibabel as nib
import numpy as np
import pytest
import torch
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from inference.experiments import cascade as experiment
from inference.liver.analysis import analyse
from inference.liver.cascade.plan import CascadePlan
from inference.liver.methods import segmenter_for
from inference.models.file import load_model
from inference.progress import silent
from inference.refusal import Refusal
from inference.tasks import TASKS
from inference.train import train
from inference.volumes.formats.nifti import write_nifti
from inference.volumes.volume import Volume
from webapp.cli.scans import segment
from webapp.registry.loading import runner_of
from webapp.registry.models import StoredModel

SMALL = {"narrowing": 16, "batch": 2, "liver_mm": "10,10,12", "lesion_mm": "5,5,12"} | {
    "liver_crop": 32,
    "lesion_crop": 32,
    "learning_rate": 0.002,
    "validations": 1,
}


pytestmark = pytest.mark.embedded_only


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """Networks this small spend longer waking a second thread than it saves."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="module")
def lits(small_abdomen, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lits")
    scan, labels = small_abdomen
    labels = replace(labels, voxels=np.where(labels.voxels == 3, 1, labels.voxels))
    rows = ["case,patient,split"]
    for number, split in enumerate(["train", "validation", "test"]):
        for name, grid in ("volume", scan), ("segmentation", labels):
            moved = replace(grid, voxels=np.roll(grid.voxels, number, axis=0))
            write_nifti(moved, folder / f"{name}-{number}.nii")
        rows.append(f"volume-{number},{number},{split}")
    (folder / "cases.csv").write_text("\n".join(rows))
    return folder


@pytest.fixture(scope="module")
def trained(lits, tmp_path_factory):
    """The model file, and the findings of the experiment that made it."""
    out, changes = tmp_path_factory.mktemp("cascade"), SMALL | {"steps": 30}
    return out / "cascade.safetensors", experiment.run(lits, out, changes, None, silent)


def test_the_experiment_scores_each_stage_and_segment_gives_its_last(trained, lits, tmp_path):
    path, findings = trained
    heading, *rows = findings.tables[0]
    liver = {row[0]: float(row[1]) for row in rows}
    assert heading[0] == "Held out: 1 scan of 1 patient"
    assert list(liver) == [
        *("K-means", "Liver network", "+ crop by the Gaussian", "+ lesion network"),
        *("+ detector", "+ CRF", "Viscera: liver"),
    ]
    assert liver["+ CRF"] > 0.6
    assert CascadePlan.of(load_model(path).card).ours.chosen_on_scans == 1

    segment(lits / "volume-2.nii", tmp_path, str(path))
    found, true = (
        nib.load(each).get_fdata() > 0
        for each in (tmp_path / "labels.nii.gz", lits / "segmentation-2.nii")
    )
    dice = 2 * (found & true).sum() / (found.sum() + true.sum())
    assert dice == pytest.approx(liver["+ CRF"], abs=0.002)
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["model"]["name"], report["structures"]) == ("cascade", ["liver", "lesion"])


def test_a_cascade_refuses_what_is_no_liver_and_warns_of_an_absurd_outline(trained, small_abdomen):
    model, scan = load_model(trained[0]), small_abdomen[0]
    with pytest.raises(Refusal, match="not Hounsfield units"):
        analyse(Volume(scan.voxels.clip(0, 255), scan.voxel_to_world), segmenter_for(model))

    def with_liver_bias(bias):
        weights = model.weights | {"liver.heads.0.bias": torch.full([6], bias)}
        return analyse(scan, segmenter_for(replace(model, weights=weights)))

    with pytest.raises(Refusal, match="No liver was found"):
        with_liver_bias(-1e3)
    assert "Check the outline" in " ".join(with_liver_bias(1e3).report.warnings)


def test_data_without_lesions_is_refused(lits, tmp_path):
    data = shutil.copytree(lits, tmp_path / "data")
    rows = "".join(f"volume-{number},{number},liver\n" for number in range(3))
    (data / "cases.csv").write_text(f"case,patient,labelled\n{rows}")
    with pytest.raises(Refusal, match="No training scan has a lesion"):
        train("cascade", data, TASKS["cascade"].settings.parse(SMALL), tmp_path / "m", "a test")


def test_a_cascade_competes_among_the_segmentation_models(team, trained):
    admin, upload = team["admin"], {"file": ("cascade.safetensors", trained[0].read_bytes())}
    adoption = admin.start("/api/models/", files=upload, data={"task": "segmentation"})
    path = f"/api/models/{admin.succeeded(adoption)['model']}/"
    model, tasks = admin.read(path), {task["name"]: task for task in admin.read("/api/tasks/")}
    assert (model["task"], model["card"]["task"]) == ("segmentation", "cascade")
    assert tasks["cascade"]["current"] == tasks["segmentation"]["current"]
    promotion = admin.post(f"{path}promote/", json={"reason": "To repeat the thesis"})
    assert "Compare it with liver first" in promotion.text


def test_a_worker_runs_a_stored_cascade_as_a_cascade(trained, tmp_path):
    model = load_model(trained[0])
    file = default_storage.save("models/cascade", ContentFile(trained[0].read_bytes()))
    stored = StoredModel(file=file, sha256=model.sha256, **StoredModel.fields_of(model.card))
    assert runner_of(stored, tmp_path).cascade.plan == CascadePlan.of(model.card)
