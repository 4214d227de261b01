import json

import nibabel as nib
import numpy as np
import pytest
import torch

from inference.models.file import load_model
from inference.segmentation.settings import SegmentationSettings
from inference.segmentation.training.loss import cross_entropy, dice_loss
from inference.train import train
from inference.training.muon import orthogonalised
from tests.support.site import viscera


def write_mr(seed, scan_path, labels_path):
    """A bright ball with a dark core, in noise, on an arbitrary scale."""
    random = np.random.default_rng(seed)
    distance = np.linalg.norm(np.indices((40, 40, 40)).T - random.uniform(16, 24, 3), axis=-1)
    labels = (distance < 11).astype(np.uint8) + (distance < 5)
    voxels = np.choose(labels, [200, 900, 500]) + random.normal(0, 40, labels.shape)
    for path, values in (scan_path, np.abs(voxels * (1 + seed))), (labels_path, labels):
        path.parent.mkdir(exist_ok=True)
        nib.save(nib.Nifti1Image(values, np.diag([1.0, 1, 1, 1])), path)
    return labels


@pytest.fixture(scope="module")
def mr_dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mr")
    for seed in range(4):
        write_mr(
            seed, folder / f"imagesTr/s{seed}_0000.nii.gz", folder / f"labelsTr/s{seed}.nii.gz"
        )
    description = {"channel_names": {"0": "T2"}, "labels": {"background": 0, "rind": 1, "core": 2}}
    (folder / "dataset.json").write_text(json.dumps(description))
    return folder


def test_another_organ_is_learnt_from_mr_scored_and_applied(mr_dataset, small_abdomen, tmp_path):
    model = tmp_path / "fruit.safetensors"
    small = "--set", "width=4", "--set", "patch=32,32,32", "--set", "learning_rate=0.03"
    trained = viscera("train", "segmentation", mr_dataset, "-o", model, "--steps", 150, *small)
    assert trained.returncode == 0, trained.stderr
    card = json.loads(viscera("card", model).stdout)
    assert card["architecture"]["modality"] == "MR"
    assert "--steps 150" in card["runs"][0]["command"]

    scored = viscera("evaluate", model, mr_dataset, "--json", "-o", tmp_path / "scores")
    assert json.loads(scored.stdout) == card["metrics"]
    assert card["metrics"]["scans"] == 1
    assert (tmp_path / "scores/label-2-worst-1.png").exists()

    truth = write_mr(9, tmp_path / "new.nii.gz", tmp_path / "truth.nii.gz")
    assert (
        viscera("segment", tmp_path / "new.nii.gz", "-o", tmp_path, "--model", model).returncode
        == 0
    )
    assert (nib.load(tmp_path / "labels.nii.gz").get_fdata() == truth)[truth > 0].mean() > 0.8
    assert json.loads((tmp_path / "report.json").read_text())["volumes_ml"].keys() == {
        "rind",
        "core",
    }

    ct = small_abdomen[0]
    nib.save(nib.Nifti1Image(ct.voxels, ct.voxel_to_world), tmp_path / "ct.nii")
    assert (
        "accepts only MR"
        in viscera("segment", tmp_path / "ct.nii", "-o", tmp_path, "--model", model).stderr
    )


def test_the_seed_alone_decides_the_weights_on_ct(small_abdomen, tmp_path):
    (case := tmp_path / "data" / "only").mkdir(parents=True)
    for name, grid in zip(["ct", "labels"], small_abdomen, strict=True):
        nib.save(nib.Nifti1Image(grid.voxels, grid.voxel_to_world), case / f"{name}.nii")

    def weights(seed):
        settings = SegmentationSettings(
            steps=6, seed=seed, width=2, patch=(32, 32, 32), painted_lesions=1
        )
        train("segmentation", case.parent, settings, tmp_path / "m.safetensors", "a test")
        return load_model(tmp_path / "m.safetensors").weights["refiner.head.weight"]

    assert torch.equal(weights(1), weights(1))
    assert not torch.equal(weights(1), weights(2))


def test_a_structure_that_is_not_labelled_teaches_nothing():
    logits = torch.randn(2, 2, 8, 8, 8, requires_grad=True)
    truth, known = (torch.rand_like(logits) > 0.5).float(), torch.ones_like(logits)
    known[0, 1] = 0
    (cross_entropy(logits, truth, known) + dice_loss(logits, truth, known)).sum().backward()
    assert torch.equal(logits.grad != 0, known > 0)


@pytest.mark.parametrize("shape", [(16, 40), (40, 16)])
def test_muon_keeps_directions_and_evens_out_their_sizes(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    assert torch.allclose(left.T @ orthogonalised(matrix) @ right.T, torch.eye(16), atol=0.35)


def test_the_bundled_liver_model_says_where_it_comes_from():
    card = load_model("liver").card
    assert "LiTS" in card.data
    assert "CC BY-NC-ND" in card.licence
    assert card.metrics["structures"]["liver"]["dice"]["value"] >= 0.94
