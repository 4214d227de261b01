import json
import shutil
import subprocess

import httpx
import pydicom
import pytest

from tests.support.dicom import ball_series, dciodvfy_errors, encoded, saved, series_of, zipped
from tests.support.frames import folder_files
from tests.support.site import Site
from tests.support.waiting import eventually, free_port


@pytest.fixture(scope="module")
def site(tmp_path_factory, mailbox, in_mode):
    with Site(tmp_path_factory.mktemp("exchange"), EMAIL_URL=mailbox.url, **in_mode()) as site:
        yield site
    assert "Tester" not in site.log.read_text()


class Orthanc:
    def __init__(self, folder):
        self.port, http_port, self.process = free_port(), free_port(), None
        self.api = httpx.Client(base_url=f"http://127.0.0.1:{http_port}", trust_env=False)
        self.settings = folder / "orthanc.json"
        places = dict.fromkeys(["StorageDirectory", "IndexDirectory"], str(folder / "orthanc"))
        self.settings.write_text(
            json.dumps({"DicomPort": self.port, "HttpPort": http_port, **places})
        )

    def start(self):
        program = shutil.which("Orthanc") or "/usr/sbin/Orthanc"
        self.process = subprocess.Popen([program, self.settings], stderr=subprocess.DEVNULL)
        eventually(
            lambda: subprocess.run(["echoscu", "-q", "127.0.0.1", str(self.port)]).returncode == 0
        )

    def descriptions(self):
        series = self.api.get("/series?expand").json()
        return sorted(
            s["MainDicomTags"]["SeriesDescription"] for s in series for _ in s["Instances"]
        )


@pytest.fixture
def orthanc(tmp_path):
    yield (archive := Orthanc(tmp_path))
    if archive.process:
        archive.process.terminate()
        archive.process.wait()


def add(client, direction, **fields):
    response = client.post(
        f"/api/{direction}/", json={"team": client.team, "name": "Route", **fields}
    )
    assert response.status_code == 201, response.text
    return f"/api/{direction}/{response.json()['id']}/"


def listen(root):
    port = free_port()
    assert (
        root.patch("/api/receiver/", json={"enabled": True, "port": port}).json()["problem"] == ""
    )
    return port


def dcmtk(program, title, port, *files):
    command = [program, "-aet", title, "-aec", "VISCERA", "127.0.0.1", str(port), *files]
    return subprocess.run(command, capture_output=True).returncode == 0


@pytest.mark.parametrize("way_in", ["storescu", "watch folder"])
def test_a_study_becomes_one_seg_and_one_email_across_a_restart(
    way_in, team, site, orthanc, mailbox, small_abdomen, tmp_path
):
    root, images = team["root"], series_of(small_abdomen[0])
    orthanc.start()
    mailbox.clear()
    add(root, "destinations", kind="dicom", host="127.0.0.1", port=orthanc.port, ae_title="ORTHANC")
    add(root, "destinations", kind="email", email="team@example.org")
    if way_in == "storescu":
        add(root, "inlets", kind="dicom", ae_title="SCANNER", address="127.0.0.1", quiet_s=3600)
        port, files = listen(root), sorted(saved(images, tmp_path / "study").iterdir())
        assert dcmtk("storescu", "SCANNER", port, *files[:30])
        site.crash_and_restart()
        eventually(lambda: dcmtk("echoscu", "SCANNER", port))
        assert dcmtk("storescu", "SCANNER", port, *files[30:])
        site.sql("UPDATE uploads_upload SET rested_at = '2020-01-01'")
    else:
        (watched := tmp_path / "watched").mkdir()
        add(root, "inlets", kind="folder", path=str(watched), quiet_s=1)
        saved(images, tmp_path / "study").rename(watched / "study")
        sent = folder_files(watched)
    eventually(lambda: root.all("studies"))
    site.crash_and_restart()
    eventually(lambda: mailbox)
    root.settle()

    assert orthanc.descriptions() == [
        "Viscera measurements (unreviewed)",
        "Viscera segmentation (unreviewed)",
    ]
    (study,), (message,) = root.all("studies"), mailbox
    assert study["series"][0]["display"]["dimensions"][2] == len(images)
    assert [job["kind"] for job in root.all("jobs")] == [
        "deliver",
        "deliver",
        "publish",
        "segment",
        "import",
    ]
    assert f"{site.url}/studies/{study['id']}" in message.get_payload(decode=True).decode()
    assert not any(detail in str(message) for detail in ("Tester", "40417", "1961", " mL"))
    if way_in == "watch folder":
        assert folder_files(watched) == sent


@pytest.mark.embedded_only
def test_a_watched_study_is_taken_once_and_only_when_all_of_it_has_rested(team, site, tmp_path):
    root, (first, second) = team["root"], map(encoded, ball_series(heights=[0, 2]))
    add(root, "inlets", kind="folder", path=str(tmp_path), quiet_s=30, enabled=False)
    (tmp_path / "a").write_bytes(first)
    (tmp_path / "b").write_bytes(second[:-100])
    (tmp_path / "b.part").write_bytes(second)
    script = f"""
import os
from webapp.exchange.watching import Inlet, Watcher
watcher, inlet = Watcher(), Inlet.objects.get(team={root.team})
for now_s in 0, 29, 58, 59, 100:
    watcher.check(inlet, now_s)
    print(inlet.taken.count())
    if not now_s:
        os.replace("b.part", "b")"""
    assert site.shell(script, cwd=tmp_path).split() == ["0", "0", "0", "2", "2"]
    root.settle()
    assert [job["kind"] for job in root.all("jobs")] == ["segment", "import"]


def test_the_receiver_is_off_until_set_up_and_takes_known_senders_only(team, tmp_path):
    root = team["root"]
    port, file = listen(root), saved(ball_series(heights=[0]), tmp_path) / "IM0"
    add(root, "inlets", kind="dicom", ae_title="KNOWN", address="127.0.0.1")
    add(root, "inlets", kind="dicom", ae_title="ELSEWHERE", address="127.0.0.2")
    assert dcmtk("echoscu", "KNOWN", port)
    assert not dcmtk("storescu", "STRANGER", port, file)
    assert not dcmtk("storescu", "ELSEWHERE", port, file)
    root.patch("/api/receiver/", json={"enabled": False})
    assert not dcmtk("echoscu", "KNOWN", port)


def test_a_result_waits_for_an_archive_that_is_down_and_for_approval(
    team, orthanc, small_abdomen, tmp_path
):
    root, admin = team["root"], team["admin"]
    (out := tmp_path / "out").mkdir()
    archive = add(
        root, "destinations", kind="dicom", host="127.0.0.1", port=orthanc.port, ae_title="ORTHANC"
    )
    folder = add(root, "destinations", kind="folder", path=str(out), approved_only=True)
    assert "did not answer" in admin.post(f"{archive}test/").text
    assert admin.post(f"{folder}test/").status_code == 200
    root.submit(zipped(series_of(small_abdomen[0])))
    eventually(lambda: "did not answer" in admin.get(archive).text)
    orthanc.start()
    admin.post(f"{archive}retry/")
    root.settle()
    assert (len(orthanc.descriptions()), list(out.iterdir())) == (2, [])

    root.post(f"/api/segmentations/{root.all('segmentations')[0]['id']}/approve/")
    root.settle()
    assert (len(orthanc.descriptions()), admin.read(archive)["delivered"]) == (4, 2)
    (seg,), (report,) = out.glob("*/labels.dcm"), out.glob("*/report.dcm")
    assert dciodvfy_errors(seg) == dciodvfy_errors(report) == []
    replaced = pydicom.dcmread(seg).SourceInstanceSequence[0].ReferencedSOPInstanceUID
    assert orthanc.api.post("/tools/lookup", content=replaced).json()


def test_only_a_superuser_sets_paths_and_hosts(team, site, tmp_path):
    admin, watch = team["admin"], {"name": "A", "team": team["admin"].team, "kind": "folder"}
    assert admin.post("/api/inlets/", json={**watch, "path": str(tmp_path)}).status_code == 403
    assert admin.patch("/api/receiver/", json={"enabled": True}).status_code == 403
    mail = add(admin, "destinations", kind="email", email="team@example.org")
    assert admin.patch(mail, json={"kind": "folder", "path": str(tmp_path)}).status_code == 403
    assert (
        team["clinician"].get(mail).status_code
        == site.new_team()["admin"].get(mail).status_code
        == 404
    )
    assert (
        "overlaps" in team["root"].post("/api/inlets/", json={**watch, "path": str(site.data)}).text
    )
