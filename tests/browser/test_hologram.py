import io
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy.spatial.transform import Rotation

from tests.support.accessibility import accessible
from tests.support.bead import BEAD_MM, BEAD_RAS, bead_session
from tests.support.browser import picture, until
from tests.support.lossy import LossyRelay
from tests.support.site import eventually

IWER = Path(__file__).parents[2] / "frontend/node_modules/iwer/build/iwer.min.js"
EMULATE = """
window.device = new IWER.XRDevice(
  { ...IWER.metaQuest3, supportedSessionModes: ["inline", "%s"] },
  { stereoEnabled: true, fovy: 0.9, ipd: 0.064 },
);
device.installRuntime({ forceInstall: true });
delete window.SpeechRecognition;
"""
WIDTH, HEIGHT = 1000, 500
FOCAL = HEIGHT / 2 / np.tan(0.45)
HEAD, ANCHOR = np.array([0, 1.6, 0]), np.array([0, 1.5, -1])


def in_room(ras_mm):
    return ANCHOR + np.array([-ras_mm[0], ras_mm[2], ras_mm[1]]) / 1000


def pixels(page):
    return np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), int)


def bone(picture):
    red, green, blue = picture.transpose(2, 0, 1)
    return (red > 50) & (red > green) & (green > blue + 3) & (blue > 0.5 * red)


def green(picture):
    return np.abs(picture - (0x39, 0xFF, 0x88)).max(axis=2) < 45


def centre(mask):
    rows, columns = np.nonzero(mask)
    return (columns.mean() + 0.5, rows.mean() + 0.5) if len(rows) > 3 else (np.nan, np.nan)


def unmarked_bead(desk):
    shown = pixels(desk)
    middle = centre(bone(shown)[:, :520])
    return not green(shown).any() and np.isfinite(middle).all() and middle


def expect_in_both_eyes(page, find, point, head=HEAD, within=1.5):
    """Where each eye must see a point of the room. The left eye has the screen's left half."""
    expected = []
    for eye_m in -0.032, 0.032:
        x, y, z = point - head - (eye_m, 0, 0)
        expected.append((WIDTH / 4 + FOCAL * x / -z, HEIGHT / 2 - FOCAL * y / -z))

    def seen():
        # The panel stands further to the right.
        return [centre(eye[:, :370]) for eye in np.hsplit(find(pixels(page)), 2)]

    eventually(lambda: np.allclose(seen(), expected, atol=within))
    return expected


def aim(page, thing, source, target):
    x, y, z = np.subtract(target, source)
    turn = Rotation.from_euler("YX", [np.arctan2(-x, -z), np.arctan2(y, np.hypot(x, z))]).as_quat()
    page.evaluate(
        f"([p, q]) => {{ {thing}.position.set(...p); {thing}.quaternion.set(...q); }}",
        [list(map(float, source)), turn.tolist()],
    )
    frames(page)


def frames(page):
    page.evaluate(
        "async () => { for (let n = 0; n < 4; n++) await new Promise(requestAnimationFrame); }"
    )


def trigger(page, value, hand="right"):
    page.evaluate(f"device.controllers.{hand}.updateButtonValue('trigger', {value})")
    frames(page)


def on_panel(x, y):
    """The place in the room of one of the panel's pixels."""
    flat = (x - 400) / 2000, (580 - y) / 2000, 0
    return ANCHOR + np.array([0.48, 0, 0.15]) + Rotation.from_euler("y", -0.45).apply(flat)


SHARE_TAB, MARK_BUTTON, LOCK_BUTTON = on_panel(495, 421), on_panel(200, 509), on_panel(200, 1100)
HAND = HEAD + np.array([0.1, -0.3, -0.2])


def select(page, target):
    aim(page, "device.controllers.right", HAND, target)
    trigger(page, 1)
    trigger(page, 0)


def enter_headset(page, kind):
    page.get_by_role(
        "button", name={"immersive-ar": "Show in the room", "immersive-vr": "Enter VR"}[kind]
    ).click()
    until(page, "device.activeSession")


def headset_page(new_page, kind, member=None):
    page = new_page(member, WIDTH, HEIGHT)
    page.add_init_script(f"{IWER.read_text()};{EMULATE % kind}")
    return page


@pytest.mark.parametrize("kind", ["immersive-ar", "immersive-vr"])
def test_a_paired_headset_sees_true_stereo_and_shares_marks(kind, new_page, clinician):
    session = bead_session(clinician)
    desk, headset = new_page(clinician, 900, 500), headset_page(new_page, kind)
    desk.goto(f"/sessions/{session}")
    headset.goto(f"/sessions/{session}")
    headset.get_by_role("link", name="pair this device").click()
    desk.get_by_role("button", name="Add a headset").click()
    desk.get_by_role("textbox", name="Code").fill(headset.locator("[data-code]").inner_text())
    desk.keyboard.press("Enter")
    headset.get_by_role("link", name=f"Join {clinician.username}").click()
    expect(headset.locator("[data-stream]")).to_contain_text("WebRTC")
    enter_headset(headset, kind)

    left, right = expect_in_both_eyes(headset, bone, in_room(BEAD_RAS))
    assert left[0] - right[0] > 30
    assert (left[0] + right[0]) / 2 < WIDTH / 4  # The patient's right is on the viewer's left.

    target = in_room(BEAD_RAS)
    for place in SHARE_TAB, MARK_BUTTON, target:
        select(headset, place)
    (mark,) = eventually(lambda: clinician.all("marks"))
    x, y, z = (HAND - target) / np.linalg.norm(HAND - target)
    assert mark["point_ras_mm"] == pytest.approx(BEAD_RAS + BEAD_MM * np.array([-x, z, y]), abs=1.5)
    clinician.delete(f"/api/marks/{mark['id']}/")
    aim(headset, "device.controllers.right", HAND, HAND + np.array([0, -1, 0]))
    desk.mouse.dblclick(*eventually(lambda: unmarked_bead(desk)))
    (mark,) = eventually(lambda: clinician.all("marks"))
    assert np.linalg.norm(mark["point_ras_mm"] - BEAD_RAS) == pytest.approx(BEAD_MM, abs=1)
    desk.mouse.move(899, 499)
    # Its number stands just to its right.
    expect_in_both_eyes(headset, green, in_room(mark["point_ras_mm"]), within=3)


def test_a_hand_carries_the_hologram_unless_it_is_locked_and_gaze_alone_suffices(
    new_page, clinician
):
    session, headset = bead_session(clinician), headset_page(new_page, "immersive-vr", clinician)
    headset.goto(f"/sessions/{session}")
    enter_headset(headset, "immersive-vr")
    bead, lift = in_room(BEAD_RAS), np.array([-0.05, 0.1, 0])
    expect_in_both_eyes(headset, bone, bead)

    def carry(start):
        aim(headset, "device.controllers.right", HAND, start)
        trigger(headset, 1)
        aim(headset, "device.controllers.right", HAND + lift, start + lift)
        trigger(headset, 0)
        aim(headset, "device.controllers.right", HAND, HAND + np.array([0, -1, 0]))

    carry(bead)
    expect_in_both_eyes(headset, bone, bead + lift)
    select(headset, LOCK_BUTTON)
    carry(bead + lift)
    expect_in_both_eyes(headset, bone, bead + lift)

    headset.evaluate("for (const each of Object.values(device.controllers)) each.connected = false")
    # The gaze leaves once it has unlocked, since resting there would lock it again.
    headset.evaluate(
        """new MutationObserver((_, observer) => {
            if (!document.querySelector("[role=tab]")) return;
            observer.disconnect();
            device.quaternion.set(0, 0, 0, 1);
        }).observe(document.body, { childList: true, subtree: true })"""
    )
    aim(headset, "device", HEAD, LOCK_BUTTON)
    headset.get_by_role("tab", name="Share", include_hidden=True).wait_for(state="attached")
    aim(headset, "device", HEAD, on_panel(305, 773))
    expect(headset.locator("button", has_text="Axial")).to_have_attribute("aria-pressed", "true")


def test_two_hands_scale_the_hologram_and_two_spots_place_it_in_the_room(new_page, clinician):
    session, headset = bead_session(clinician), headset_page(new_page, "immersive-ar", clinician)
    headset.goto(f"/sessions/{session}")
    enter_headset(headset, "immersive-ar")
    expect_in_both_eyes(headset, bone, in_room(BEAD_RAS))
    for apart_m, pressed in (0.06, 1), (0.09, 0):
        for hand, side in ("left", -1), ("right", 1):
            place = ANCHOR + np.array([side * apart_m, 0, 0])
            aim(headset, f"device.controllers.{hand}", place, place + np.array([0, 1, 0]))
        for hand in "left", "right":
            trigger(headset, pressed, hand)
    offset = 1.5 * (in_room(BEAD_RAS) - ANCHOR)
    expect_in_both_eyes(headset, bone, ANCHOR + offset)

    select(headset, on_panel(305, 421))
    select(headset, on_panel(600, 861))
    # The hologram is to stand at the first spot, and face the second: away from this viewer.
    for spot in np.array([[-0.1, 1, -1.4], [-0.1, 1, -2.4]]):
        aim(headset, "device.controllers.right", spot, spot + np.array([0, -1, 0.01]))
        trigger(headset, 1)
        trigger(headset, 0)
    expect_in_both_eyes(headset, bone, np.array([-0.1, 1.3, -1.4]) + offset * (-1, 1, -1))


def test_a_spoken_label_runs_its_action_and_speech_stays_on_the_device(new_page, clinician):
    session, page = bead_session(clinician), new_page(clinician)
    page.add_init_script(
        """window.SpeechRecognition = class extends EventTarget {
            static available = async () => "available";
            start() { window.ear = this; }
            abort() {}
            hear(transcript) {
                const results = [[{ transcript }]];
                this.dispatchEvent(Object.assign(new Event("result"), { results }));
            }
        }"""
    )
    page.goto(f"/sessions/{session}")
    expect(page.get_by_role("button", name="Bone")).to_be_visible()
    page.get_by_role("button", name="Voice").click()
    until(page, "window.ear?.processLocally")
    page.evaluate("ear.hear(' Soft tissue.'), ear.hear('close the skin')")
    expect(page.get_by_role("button", name="Soft tissue")).to_have_attribute("aria-pressed", "true")
    accessible(page, "/sessions/:id")


def test_the_hologram_stays_put_and_is_marked_when_the_stream_stalls_then_rejoins(
    new_page, clinician
):
    session, headset = bead_session(clinician), headset_page(new_page, "immersive-ar", clinician)
    others = set(clinician.site.children())
    headset.goto(f"/sessions/{session}")
    enter_headset(headset, "immersive-ar")
    expect_in_both_eyes(headset, bone, in_room(BEAD_RAS))
    (renderer,) = set(clinician.site.children()) - others

    def reddened(picture):
        return (picture[..., 0] > 25) & (picture[..., 0] > 2 * picture[..., 1])

    renderer.suspend()
    moved = HEAD + np.array([0.06, -0.04, 0])
    aim(headset, "device", moved, moved + np.array([0, 0, -1]))
    expect_in_both_eyes(headset, reddened, in_room(BEAD_RAS), moved, within=3)
    renderer.kill()
    expect_in_both_eyes(headset, bone, in_room(BEAD_RAS), moved)


@pytest.mark.parametrize(("loss", "route"), [(0.05, "WebRTC"), (1, "WebSocket")])
def test_the_picture_keeps_up_when_udp_is_lossy_or_blocked(loss, route, new_page, clinician):
    session, page = bead_session(clinician), new_page(clinician, 900, 500)
    relay = LossyRelay(page, loss)
    page.goto(f"/sessions/{session}")
    expect(page.locator("[data-stream]")).to_contain_text(route)
    page.get_by_role("tab", name="Place").click()
    for on_the_left in False, True, False:
        # At one go, or a turn could start from a place that the server has yet to hear of.
        page.get_by_role("button", name="Turn left").evaluate(
            "async (button) => { for (let n = 0; n < 6; n++) await button.click(); }"
        )
        eventually(
            lambda left=on_the_left: (
                (centre(bone(pixels(page))[:, :520])[0] - 264) * (-1 if left else 1) > 40
            )
        )
    assert relay.lost > 0
    expect(page.locator("[data-stream]")).to_contain_text(route)


def test_a_follower_sees_the_presenters_view_and_pointer(new_page, team):
    session = bead_session(team["clinician"])
    presenter, follower = (new_page(team[role], 900, 500) for role in ("clinician", "root"))
    for page in presenter, follower:
        page.goto(f"/sessions/{session}")
        expect(page.locator("[data-stream]")).to_contain_text(re.compile("Web"))
    follower.get_by_role("tab", name="Share").click()
    follower.get_by_role("button", name="Follow presenter").click()
    presenter.mouse.move(100, 400)
    presenter.mouse.down()
    presenter.mouse.move(350, 400)
    presenter.mouse.up()

    def bead_of(page):
        return centre(bone(pixels(page))[:, :520])

    eventually(
        lambda: (
            bead_of(presenter)[0] > 300
            and np.allclose(bead_of(follower), bead_of(presenter), atol=2)
        )
    )
    presenter.mouse.move(*bead_of(presenter))
    eventually(lambda: (np.abs(pixels(follower) - (0xFF, 0x6B, 0xD6)).max(axis=2) < 30).any())


def test_the_device_check_names_modes_codecs_and_delay(new_page):
    page = headset_page(new_page, "immersive-vr")
    page.goto("/check")
    for row, answer in (
        ("Augmented", "No"),
        ("Virtual", "Yes"),
        ("by WebRTC", "Yes"),
        ("Delay", "ms"),
    ):
        expect(page.get_by_role("row", name=row)).to_contain_text(answer)
    accessible(page, "/check")


def test_a_mark_made_in_a_session_appears_on_slices_that_are_open(new_page, team, clinician):
    session = bead_session(clinician)
    slices, desk = new_page(team["root"]), new_page(clinician, 900, 500)
    slices.goto(f"/studies/{clinician.all('studies')[0]['id']}")
    expect(slices.get_by_role("tab", name="Notes")).to_be_visible()
    desk.goto(f"/sessions/{session}")
    desk.mouse.dblclick(*eventually(lambda: unmarked_bead(desk)))
    slices.get_by_role("button", name=re.compile("^Mark 1")).click()
    eventually(lambda: green(picture(slices, "Axial")).any())
