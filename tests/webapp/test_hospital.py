"""Two web processes behind nginx, and a worker with a data folder and an address of its own."""

import base64
import hmac
import json
import subprocess
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.sync.client import connect

from tests.support.proxy import Nginx
from tests.support.site import VISCERA, Site, viscera
from tests.support.waiting import eventually, free_port

WORKER_ADDRESS = "127.0.0.2"


@pytest.fixture(scope="module")
def department(hospital, tmp_path_factory):
    proxy, first_port = Nginx(), free_port()
    environment = hospital.new_site() | {
        "VISCERA_URL": proxy.url,
        "VISCERA_METRICS_TOKEN": "for Prometheus",
        "VISCERA_TURN_URL": "turn:turn.example.org",
        "VISCERA_TURN_SECRET": "shared",
    }
    live = {
        "VISCERA_DATA": str(tmp_path_factory.mktemp("worker")),
        "VISCERA_WORKER_ADDRESS": WORKER_ADDRESS,
        "VISCERA_LIVE_PORTS": f"{first_port}-{first_port + 9}",
        "VISCERA_ADVERTISED_ADDRESS": "192.0.2.7",
    }
    with ExitStack() as stack:
        webs = [
            stack.enter_context(Site(tmp_path_factory.mktemp("web"), "--queues", "", **environment))
            for _ in range(2)
        ]
        worker = stack.enter_context(
            subprocess.Popen(
                [VISCERA, "worker", "--queues", "import,live", "--gpu", "3"],
                env=webs[0].environment | live,
                stderr=subprocess.DEVNULL,
            )
        )
        stack.callback(worker.terminate)
        proxy.upstream_ports = [web.port for web in webs]
        stack.callback(proxy.remove)
        proxy.start().wait()
        root = webs[0].new_team()["root"]
        root.base_url = proxy.url

        def socket(path):
            url, headers = proxy.url.replace("http", "ws") + path, root.authorization
            return connect(
                url, ssl=proxy.trust, additional_headers=headers, proxy=None, legacy=True
            )

        yield SimpleNamespace(webs=webs, root=root, socket=socket, first_port=first_port)


def hear(socket, kind):
    while (message := json.loads(socket.recv(120)))["type"] != kind:
        pass
    return message


def test_progress_from_another_host_reaches_a_page_on_either_web_process(department, abdomen_files):
    root = department.root
    with department.socket("/ws/events/") as one, department.socket("/ws/events/") as other:
        job = root.submit(abdomen_files[0].read_bytes(), "Tester.nii.gz")
        for socket in one, other:
            eventually(lambda socket=socket: hear(socket, "job")["job"]["state"] == "succeeded")
    series = root.read(f"/api/studies/{root.job(job)['result']['studies'][0]}/")["series"][0]
    assert root.get(f"/api/series/{series['id']}/slabs/1/0/").raise_for_status().content

    state = root.read("/api/operation/")
    queues = {each["name"]: (each["workers"], each["queued"]) for each in state["queues"]}
    assert (queues["import"], queues["inference"]) == ((1, 0), (0, 1))
    assert [(each["gpu"], each["alive"]) for each in state["workers"]] == [("3", True)]
    assert root.get("/metrics").status_code == 401
    text = root.get("/metrics", headers={"Authorization": "Bearer for Prometheus"}).text
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert (
        samples["viscera_jobs_queued", "inference"] == samples["viscera_service_up", "redis"] == 1
    )


def test_a_stream_uses_the_given_ports_address_and_relay(department):
    session = department.root.make("/api/sessions/")
    turn = session["turn"]
    assert base64.b64decode(turn["credential"]) == hmac.digest(
        b"shared", turn["username"].encode(), "sha1"
    )
    with department.socket(f"/ws/sessions/{session['id']}/") as socket:
        hear(socket, "state")
        socket.send(json.dumps({"type": "offer", "sdp": OFFER}))
        answer = hear(socket, "answer")["text"]
    candidates = [line.split()[4:6] for line in answer.splitlines() if "a=candidate" in line]
    assert candidates == [["192.0.2.7", str(department.first_port)]]


OFFER = "\r\n".join(
    [
        *("v=0", "o=- 1 1 IN IP4 0.0.0.0", "s=-", "t=0 0", "a=group:BUNDLE 0"),
        *("m=video 9 UDP/TLS/RTP/SAVPF 102", "c=IN IP4 0.0.0.0", "a=mid:0", "a=recvonly"),
        *("a=rtcp-mux", "a=ice-ufrag:abcd", f"a=ice-pwd:{'x' * 22}", "a=setup:actpass"),
        f"a=fingerprint:sha-256 {':'.join(['AB'] * 32)}",
        "a=rtpmap:102 H264/90000",
        "a=fmtp:102 level-asymmetry-allowed=1;packetization-mode=1;profile-level-id=42e01f\r\n",
    ]
)


def test_the_deployment_check_is_clean_and_logs_are_json_without_urls(department):
    web, root = department.webs[0], department.root
    checked = viscera("manage", "check", "--deploy", "--fail-level", "WARNING", env=web.environment)
    assert checked.returncode == 0, checked.stderr
    assert httpx.get(f"{web.url}/healthz", trust_env=False).status_code == 200
    assert httpx.get(f"{web.url}/api/me/", trust_env=False).status_code == 301
    page = root.get("/")
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert "max-age" in page.headers["Strict-Transport-Security"]
    for _ in "12":
        root.get("/dicomweb/studies/1.2.987654/series?PatientName=Tester").raise_for_status()
    log = "".join(each.log.read_text() for each in department.webs)
    lines = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert any("dicomweb" in line.get("route", "") and line["user"] for line in lines)
    assert not any(word in log for word in ("Tester", "987654", "ERROR"))


def test_the_site_outlives_a_web_process_and_comes_back_after_its_services(
    department, hospital, abdomen_files
):
    root = department.root
    department.webs[1].process.kill()
    department.webs[1].process.wait()
    eventually(lambda: all(root.get("/healthz").is_success for _ in range(4)))
    hospital.redis.kill()
    root.succeeded(root.submit(abdomen_files[0].read_bytes()))
    hospital.redis.start().wait()
    department.webs[0].sql(
        "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity "
        "WHERE datname = current_database() AND pid <> pg_backend_pid()"
    )
    root.succeeded(root.submit(abdomen_files[0].read_bytes()))


def test_missing_settings_and_another_sites_files_are_refused_by_name(department, tmp_path):
    environment = department.webs[0].environment
    for change, cause in [
        ({"VISCERA_SECRET_KEY": ""}, "Set VISCERA_SECRET_KEY"),
        ({"AWS_ENDPOINT_URL": ""}, "Set AWS_ENDPOINT_URL"),
        ({"VISCERA_FILES": str(tmp_path)}, "files are not at"),
    ]:
        done = viscera("tidy", env=environment | change)
        assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
