import json
import ssl
import subprocess
from contextlib import suppress

import httpx
import numpy as np
import pytest
from cryptography import x509
from websockets.exceptions import ConnectionClosed

from tests.support.bead import BEAD_MM, BEAD_RAS, bead_session
from tests.support.client import browser_like, socket_status
from tests.support.guest import Guest, closing_code
from tests.support.site import Site
from tests.support.waiting import eventually


def test_frames_show_the_newest_pose_and_sharpen_at_rest(clinician):
    guest = Guest(clinician, bead_session(clinician))
    guest.say("use-socket")
    for number in [*range(100), 7]:
        guest.pose(number)
    frames = [guest.frame()]
    while frames[-1][0] != 99 or frames[-1][1].shape != (600, 600):
        frames.append(guest.frame())
    assert len({number for number, _ in frames}) < 50
    assert frames[0][1].shape < (600, 600)
    rows, columns = np.nonzero(frames[-1][1] > 30)
    assert (columns.mean(), rows.mean()) == pytest.approx(
        300 - 1500 / 560 * BEAD_RAS[[0, 2]], abs=2
    )
    guest.socket.close()


def test_the_scene_and_marks_are_shared_and_only_the_presenter_changes_patient(team):
    session = bead_session(team["clinician"])
    presenter = Guest(team["clinician"], session)
    presenter.say("change", scene={"preset": "skin"})
    presenter.say("change", scene={"preset": "bone", "brightness": 2})
    presenter.say("mark", ray={"origin": [50, 500, 30], "direction": [0, -1, 0]})
    presenter.hear(lambda told: told.get("marks"))
    (mark,) = team["clinician"].all("marks")
    assert mark["point_ras_mm"] == pytest.approx(np.add(BEAD_RAS, (0, BEAD_MM, 0)), abs=1)

    late = Guest(team["root"], session)
    assert (late.state["scene"]["brightness"], late.state["marks"][0]["id"]) == (2, mark["id"])
    late.say("load", id=None)
    assert "Only the presenter" in late.hear(lambda told: told["type"] == "notice")["text"]
    elsewhere = team["root"].site.new_team()["clinician"]
    bead_session(elsewhere)
    presenter.say("load", id=elsewhere.all("series")[0]["id"])
    assert "not there" in presenter.hear(lambda told: told["type"] == "notice")["text"]

    presenter.say("present", id=late.state["you"])
    late.hear(lambda told: told.get("presenter") == late.state["you"])
    late.say("load", id=None)
    assert presenter.hear(lambda told: told.get("subject", 1) is None)["marks"] == []
    late.say("browse", page=0)
    (entry,) = late.hear(lambda told: told["type"] == "catalogue")["entries"]
    seen = team["root"].make("/api/audit/search/", username=team["root"].username)["results"]
    assert {"live session", "list in a headset"} <= {each["what"] for each in seen}
    late.say("load", id=entry["series"])
    presenter.hear(lambda told: told.get("marks"))
    patient = f"/api/patients/{team['root'].all('patients')[0]['id']}/"
    team["root"].patch(patient, json={"name": "Renamed"})
    presenter.hear(lambda told: (told.get("subject") or {}).get("patient") == "Renamed")
    team["root"].delete(patient)
    presenter.hear(lambda told: told.get("subject", 1) is None and not told["loading"])
    for guest in presenter, late:
        guest.socket.close()


def test_a_bad_peer_is_ended_alone_and_the_last_one_out_frees_everything(clinician):
    session = bead_session(clinician)
    others = set(clinician.site.children())
    good = Guest(clinician, session)
    (renderer,) = set(clinician.site.children()) - others
    for messages in (
        ["{"],
        [json.dumps({"type": "pose", "id": 1, "size": [99999, 9], "eyes": []})],
        ['{"type": "change", "scene": {"brightness": NaN}}'],
        ['{"type": "change", "scene": {"series": "mine"}}'],
        ['{"type": "browse", "page": 0}'] * 500,
    ):
        bad = Guest(clinician, session)
        with suppress(ConnectionClosed):
            for message in messages:
                bad.socket.send(message)
        assert closing_code(bad.socket) == 4400
        good.say("ping")

    crowd = [Guest(clinician, session) for _ in range(7)]
    with pytest.raises(ConnectionClosed, match="full"):
        Guest(clinician, session)
    good.say("change", scene={"brightness": 3})
    good.hear(lambda told: told["type"] == "state" and told["scene"]["brightness"] == 3)
    for guest in good, *crowd:
        guest.socket.close()
    eventually(lambda: not renderer.is_running())
    again = Guest(clinician, session)
    assert again.state["scene"]["brightness"] == 3
    again.socket.close()


def test_a_paired_device_joins_sessions_and_nothing_else_until_revoked(team):
    clinician, site = team["clinician"], team["clinician"].site
    session, headset = bead_session(clinician), browser_like(site)
    code = headset.post("/api/pairing/").json()["code"]
    device = site.new_team()["admin"]
    device.authorization = {"Cookie": f"viscera_device={headset.cookies['viscera_device']}"}
    outsiders = device, team["annotator"], site.new_team()["clinician"]
    assert [socket_status(each, f"/ws/sessions/{session}/") for each in outsiders] == [
        401,
        404,
        404,
    ]

    approval = {"code": f"{code[:3]} {code[3:]}".lower(), "name": "Theatre 2"}
    assert team["annotator"].post("/api/devices/", json=approval).status_code == 403
    paired = clinician.post("/api/devices/", json=approval).json()
    assert clinician.post("/api/devices/", json=approval).status_code == 400
    assert headset.post("/api/pairing/").json()["paired"]
    assert {headset.get(f"/api/{kind}/").status_code for kind in ("studies", "devices", "me")} == {
        401
    }
    guest = Guest(device, session)
    assert guest.state["members"][0]["name"] == "Theatre 2"
    assert [each["id"] for each in headset.get("/api/sessions/").json()["results"]] == [session]
    clinician.delete(f"/api/devices/{paired['id']}/")
    assert closing_code(guest.socket) == 4401
    assert headset.get("/api/sessions/").status_code == 401


def test_lan_mode_serves_https_from_an_authority_limited_to_this_machine(tmp_path):
    with Site(tmp_path, "--lan", "--host", "127.0.0.1", "--queues", "") as site:
        authority = site.data / "tls" / "authority.crt"
        trusting = ssl.create_default_context(cafile=authority)
        trusting.verify_flags |= ssl.VERIFY_X509_STRICT
        served = httpx.get(
            f"https://127.0.0.1:{site.port}/viscera.crt", verify=trusting, trust_env=False
        )
    assert served.content == authority.read_bytes()
    assert (
        subprocess.run(
            ["openssl", "verify", "-CAfile", authority, site.data / "tls/site.pem"]
        ).returncode
        == 0
    )
    limits = x509.load_pem_x509_certificate(served.content).extensions.get_extension_for_class(
        x509.NameConstraints
    )
    assert limits.critical
    for name in limits.value.permitted_subtrees:
        assert (
            name.value.num_addresses == 1
            if isinstance(name, x509.IPAddress)
            else name.value.endswith((".local", "localhost"))
        )
