"""Every feature of a running site, from the request to its job's result, at three sizes."""

import io
import os
import shutil
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.figures import Figures
from benchmarks.measuring import Stopwatch
from benchmarks.scans import LIVER_X_MM
from benchmarks.sizes import Inputs, Timings, at_each_size
from tests.support.datasets import new_campaign, new_dataset
from tests.support.frames import folder_files, zipped
from tests.support.guest import Guest
from tests.support.site import Site, viscera
from tests.support.waiting import eventually, free_port

# pynetdicom installs a slower program of the same name.
DCMTK_STORESCU = shutil.which("storescu", path=os.defpath)


def run() -> Figures:
    """The small inputs come first, so their times include starting each queue's process."""
    with TemporaryDirectory() as folder, Site(Path(folder)) as site:
        yield from at_each_size(partial(_time_features, site))


def _time_features(site: Site, inputs: Inputs) -> Timings:
    for features in _scan, _exchange, _ultrasound, _datasets, _studio:
        client = site.new_team()["root"]
        yield from features(client, inputs)
        client.settle()
    lap = Stopwatch().lap
    viscera("backup", inputs.folder / "backup", env=site.environment, check=True)
    yield lap("viscera backup, of all so far")


def _scan(client, inputs):
    # As a file, since httpx sends bytes in quadratic time.
    archive = io.BytesIO(zipped(folder_files(inputs.series)))
    lap = Stopwatch().lap
    job = client.submit(archive)
    yield lap("Upload a CT")
    imported = client.succeeded(job)
    yield lap("Import it")
    client.succeeded(imported["jobs"][0])
    yield lap("Segment it")
    client.settle()
    yield lap("Write its DICOM SEG and SR")
    study = client.all("studies")[0]
    series = study["series"][0]
    version = f"/api/segmentations/{series['standing']}"
    client.make(
        f"{version}/resection/", planes=[{"point_ras_mm": [LIVER_X_MM, 0, 0], "normal": [1, 0, 0]}]
    )
    yield lap("Measure a first resection")
    client.download(client.start(f"{version}/report/", json={}))
    yield lap("Write the report")
    for kind in "dicom-seg", "stl":
        client.download(client.start(f"{version}/export/", json={"format": kind}))
        yield lap(f"Export {kind}")
    stroke = {"label": 2, "runs": [[200, 250, inputs.slices - 20, 9]]}
    client.succeeded(client.start(f"{version}/correct/", json={"edits": [stroke]}))
    yield lap("Save a correction")
    client.download(client.start(f"/api/studies/{study['id']}/deidentify/"))
    yield lap("De-identify the study")
    guest = Guest(client, client.make("/api/sessions/", series=series["id"])["id"])
    with guest.socket:
        guest.say("use-socket")
        guest.pose(1)
        guest.frame()
        yield lap("Open a hologram, to its first frame")


def _exchange(client, inputs):
    sender = {"kind": "dicom", "ae_title": f"T{client.team}", "address": "127.0.0.1", "quiet_s": 1}
    client.make("/api/inlets/", team=client.team, name="Scanner", **sender)
    client.patch("/api/receiver/", json={"enabled": True, "port": (port := free_port())})
    titles = "-aet", sender["ae_title"], "-aec", "VISCERA"
    lap = Stopwatch().lap
    subprocess.run(
        [DCMTK_STORESCU, *titles, "+sd", "127.0.0.1", str(port), inputs.series], check=True
    )
    yield lap("Receive a CT from storescu")
    eventually(lambda: client.all("segmentations"))
    uid = client.read("/dicomweb/studies")[0]["0020000D"]["Value"][0]
    lap = Stopwatch().lap
    client.read(f"/dicomweb/studies/{uid}/metadata")
    yield lap("Its metadata by DICOMweb")
    client.get(f"/dicomweb/studies/{uid}").raise_for_status()
    yield lap("Its images by DICOMweb")


def _ultrasound(client, inputs):
    client.upload(zipped(folder_files(inputs.ultrasound / "ct")))
    study = client.all("studies")[0]
    files = {"file": ("sweep.igs.mha", (inputs.ultrasound / "sweep.igs.mha").read_bytes())}
    lap = Stopwatch().lap
    client.succeeded(client.start("/api/clips/", data={"study": study["id"]}, files=files))
    client.settle()
    yield lap("Import, clean and compound a sweep")
    place = f"/api/clips/{client.all('clips')[0]['id']}/place/"
    client.make(place, series=study["series"][0]["id"])
    client.settle()
    yield lap("Place it in the CT")
    assert {job["state"] for job in client.all("jobs")} == {"succeeded"}


def _datasets(client, inputs):
    files = folder_files(inputs.stills)
    lap = Stopwatch().lap
    version = new_dataset(client, files)
    yield lap("Import stills")
    new_campaign(client, version, suggestions=True)
    client.settle()
    yield lap("Open a campaign, with suggestions")
    client.download(client.start(f"/api/versions/{version['id']}/export/"))
    yield lap("Export the dataset")
    recipe = {"count": max(inputs.frames // 5, 10)}
    smoky = client.make(f"/api/versions/{version['id']}/smoke/", name="Smoky", recipe=recipe)
    client.settle()
    yield lap("Make smoky pairs")
    data = {"data": [client.read(f"/api/datasets/{smoky['id']}/")["versions"][0]["id"]]}
    settings = {"steps": inputs.frames // 5, "validations": 2}
    training = client.make("/api/runs/", name="a", task="desmoking", inputs=data, settings=settings)
    client.succeeded(training["job"]["id"])
    yield lap("Train and score a desmoker")


def _studio(client, inputs):
    files = {"file": (inputs.video.name, inputs.video.read_bytes())}
    ids = {model["name"]: model["id"] for model in client.all("models")}
    lap = Stopwatch().lap
    for model in "desmoking", "surgery":
        made = client.post("/api/conversions/", data={"model": ids[model]}, files=files)
        client.succeeded(made.raise_for_status().json()["job"]["id"])
        yield lap(f"Convert a video with {model}")
