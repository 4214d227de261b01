import csv
import gzip
import io
import json

import nibabel as nib
import numpy as np
import pytest

from inference.liver.measurements import measure
from inference.volumes.formats.nifti import write_nifti
from inference.volumes.structures import LIVER_STRUCTURES
from tests.support.dicom import identity, series_of, zipped
from tests.support.reading import add_labelled, pdf_text
from tests.support.shapes import CENTRE, LIVER_MM, ball_ml, known_shapes, upright_shapes

HALF = {"planes": [{"point_ras_mm": CENTRE.tolist(), "normal": [1, 0, 0]}]}


def figures(text):
    rows = csv.DictReader(io.StringIO(text.removeprefix("\ufeff")))
    return {(row["subject"], row["measure"]): row["value"] for row in rows}


def test_edits_become_versions_and_never_silently_replace_anothers(team):
    ada, ben = team["clinician"], team["root"]
    first = add_labelled(ada, *known_shapes())
    url, stroke = f"/api/segmentations/{first['id']}", {"label": 2, "runs": [[100, 60, 29, 10]]}

    draft = {"edits": [stroke], "revision": 0}
    assert [ben.put(f"{url}/draft/", json=draft).status_code for _ in "12"] == [204, 409]
    assert ada.read(f"{url}/draft/")["edits"] == []
    for bad in {"runs": [[155, 0, 0, 6]]}, {"label": 4}, {"verdict": "reject", "lesion": 2}, 7:
        assert ada.post(f"{url}/correct/", json={"edits": [bad]}).status_code == 400

    # Both are sent before either has been made.
    rejection = {"edits": [{"verdict": "reject", "lesion": 1}]}
    job = ada.start(f"{url}/correct/", json=rejection)
    late = ben.post(f"{url}/correct/", json={"edits": [stroke]})
    second = ada.read(f"/api/segmentations/{ada.succeeded(job)['segmentation']}/")
    problem = late.text if late.status_code == 409 else ben.finished(late.json()["job"])["error"]
    assert f"by {ada.username}, is newer" in problem
    assert (second["author"], second["report"]["volumes_ml"]["lesion"]) == (ada.username, 0)
    assert ben.post(f"{url}/correct/", json={"edits": [stroke]}).status_code == 409
    assert ben.read(f"/api/series/{first['series']}/reading/")["drafts"] == [first["id"]]

    despite = {"edits": [stroke], "supersede": second["id"]}
    third = ben.succeeded(ben.start(f"{url}/correct/", json=despite))["segmentation"]
    assert ben.read(f"/api/series/{first['series']}/reading/")["drafts"] == []

    def voxels(version):
        content = ada.get(f"/api/segmentations/{version}/labels/").content
        return np.asarray(nib.Nifti1Image.from_bytes(gzip.decompress(content)).dataobj)

    assert np.array_equal(voxels(first["id"]), known_shapes()[1].voxels)
    changed = np.argwhere(voxels(third) != voxels(first["id"])).tolist()
    assert changed == [[column, 119 - 60, 29] for column in range(100, 110)]


def test_a_saved_plan_is_in_the_table_and_is_the_teams_alone(team):
    clinician = team["clinician"]
    version = add_labelled(clinician, *known_shapes())
    url = f"/api/segmentations/{version['id']}"
    nowhere = {"planes": [{"point_ras_mm": [900, 0, 0], "normal": [1, 0, 0]}]}
    flat = {"planes": [{"point_ras_mm": [0, 0, 0], "normal": [0, 0, 0]}]}
    for bad in {}, nowhere, flat, {"margins": [{"lesion": 2, "mm": 5}]}:
        assert clinician.post(f"{url}/plans/", json=bad).status_code == 400

    around = clinician.make(f"{url}/resection/", margins=[{"lesion": 1, "mm": 0}])["margin_runs"]
    overlay = np.frombuffer(clinician.get(f"{url}/overlay/").content, "u1").reshape(58, 120, 160)
    covered = np.concatenate([overlay[k, j, i : i + length] for i, j, k, length in around])
    assert covered.tolist() == [2] * (overlay == 2).sum()

    plan = clinician.make(f"{url}/plans/", **HALF)
    assert plan["resection"]["remnant"] == clinician.make(f"{url}/remnant/", **HALF)["remnant"]
    patient = clinician.all("patients")[0]["id"]
    clinician.patch(f"/api/patients/{patient}/", json={"name": "@SUM(1)"})
    table = figures(clinician.get(f"{url}/table/").text)
    assert float(table["remnant", "volume"]) == pytest.approx(ball_ml(LIVER_MM) / 2, rel=0.01)
    assert (table["report", "patient"], table["report", "status"]) == ("'@SUM(1)", "Not approved")
    assert team["annotator"].delete(f"/api/plans/{plan['id']}/").status_code == 404
    assert clinician.delete(f"/api/plans/{plan['id']}/").status_code == 204
    assert ("remnant", "volume") not in figures(clinician.get(f"{url}/table/").text)


def test_the_commands_plan_and_report_without_a_site(command, tmp_path):
    scan, labels = upright_shapes()
    name = '#panic("Ωμέγα") *Żółć*'
    dicom, folder, plan = tmp_path / "ct.zip", tmp_path / "result", tmp_path / "plan.json"
    dicom.write_bytes(
        zipped(series_of(scan, **identity(PatientName=name), SpecificCharacterSet="ISO_IR 192"))
    )
    folder.mkdir()
    write_nifti(labels, folder / "labels.nii.gz")
    report = measure(scan, labels, LIVER_STRUCTURES, hounsfield=True, warnings=["Mind this."])
    (folder / "report.json").write_text(report.model_dump_json())

    refused = command("plan", dicom, folder, "-o", plan, "--plane=1,2,3")
    assert (refused.returncode, plan.exists()) == (2, False)
    made = command("plan", dicom, folder, "-o", plan, "--plane=71.73,0,0,-1,0,0", "--margin=1,5")
    remnant = json.loads(plan.read_text())["resection"]["remnant"]
    assert remnant["volume_ml"] == pytest.approx(ball_ml(LIVER_MM) / 2, rel=0.01)
    assert f"Remnant: {remnant['text']}" in made.stdout

    written = command("report", dicom, folder, "--plan", plan, "-o", tmp_path / "report.pdf")
    assert written.returncode == 0, written.stderr
    text = pdf_text((tmp_path / "report.pdf").read_bytes())
    for wanted in name, "MRN-40417", "Mind this.", remnant["text"], "From the front", "Lesion 1":
        assert wanted in text
