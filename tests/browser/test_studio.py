import io
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.accessibility import accessible
from tests.support.browser import launch, until
from tests.support.frames import read_video, write_video
from tests.support.live import choose_model, picture_on, write_camera
from tests.support.site import eventually


def test_a_trainee_flies_through_a_real_colon_and_switches_realism_on(
    new_page, clinician, colonography
):
    (study,) = clinician.succeeded(clinician.submit(colonography.read_bytes(), "ct.nii.gz"))[
        "studies"
    ]
    for job in clinician.all("jobs"):
        clinician.post(f"/api/jobs/{job['id']}/cancel/")
    page = new_page(clinician)
    page.goto(f"/studies/{study}")
    page.get_by_role("button", name="Fly through the colon").click()
    place = page.locator("[data-along]")
    expect(place).to_contain_text(re.compile(r"0 of 1\d\d cm · on the path"))
    expect(page.get_by_role("img", name="The axial slice")).to_be_visible()
    expect(page.get_by_text("Synthetic")).to_be_visible()
    accessible(page, "/simulators/:id")

    def view():
        return picture_on(page, "The endoscope's view")

    start = eventually(lambda: (picture := view()).any() and [picture])[0]
    page.get_by_role("button", name="Fly the path").click()
    eventually(lambda: int(place.get_attribute("data-along")) > 25)
    page.get_by_role("button", name="Stop", exact=True).click()
    plain = eventually(
        lambda: (
            np.abs((picture := view()) - (page.wait_for_timeout(700) or view())).mean() < 0.5
            and [picture]
        )
    )[0]
    assert np.abs(plain - start).mean() > 5

    page.keyboard.press("r")
    real = eventually(lambda: np.abs((picture := view()) - plain).mean() > 8 and [picture])[0]
    assert np.corrcoef(real.mean(axis=2).ravel(), plain.mean(axis=2).ravel())[0, 1] > 0.8

    page.keyboard.down("ArrowLeft")
    expect(place).to_contain_text("steering freely")
    page.keyboard.up("ArrowLeft")
    page.keyboard.down("w")
    expect(place).to_contain_text("against the wall")
    page.keyboard.up("w")

    page.get_by_role("button", name="Capture as a dataset").click()
    page.get_by_label("Frames").select_option("100")
    page.get_by_role("button", name="Capture", exact=True).click()
    expect(page.get_by_text("100 frames in 1 group")).to_be_visible()


@pytest.fixture
def camera_browser(playwright, tmp_path):
    browser = launch(playwright, *write_camera(tmp_path))
    yield browser
    browser.close()


@pytest.mark.parametrize("route", ["WebRTC", "WebSocket"])
def test_a_clip_as_the_camera_comes_back_translated_and_can_be_recorded(
    camera_browser, new_page, team, route
):
    member = team["annotator"]
    page = new_page(member, using=camera_browser)
    if route == "WebSocket":
        page.add_init_script("delete window.MediaStreamTrackProcessor")
    page.goto("/studio")
    page.get_by_role("button", name="Open a camera").click()
    page.get_by_label("Lines").select_option("256")
    choose_model(page, "Phantom to surgery")
    expect(page.get_by_text("Synthetic")).to_be_visible()
    expect(page.get_by_role("status")).to_contain_text(
        re.compile(rf"[1-9]\d* frames a second · \d+ ms delay · {route}")
    )

    def redness(label):
        picture = picture_on(page, label)
        return (picture[..., 0] - picture[..., 1]).mean()

    expect(page.locator("[aria-label=Result] canvas")).to_have_attribute("height", "256")
    eventually(lambda: redness("Result") > 15)
    assert -15 < redness("Camera") < 0
    if route == "WebSocket":
        accessible(page, "/simulators/:id")
    page.get_by_role("button", name="Record").click()
    expect(page.get_by_role("button", name="Stop, and keep")).to_be_visible()
    for _ in range(5):
        seen = picture_on(page, "Result")
        eventually(lambda seen=seen: (picture_on(page, "Result") != seen).any())
    page.get_by_role("button", name="Stop, and keep").click()
    (kept,) = eventually(lambda: member.all("conversions"))
    _, pictures, _, comment = read_video(
        io.BytesIO(member.get(f"/api/conversions/{kept['id']}/files/result/").content)
    )
    assert (pictures[0].shape, "Synthetic" in comment) == ((256, 342, 3), True)
    assert team["root"].get(f"/api/sessions/{page.url.rpartition('/')[2]}/").status_code == 404


def test_a_video_is_converted_played_side_by_side_and_sent_to_be_rated(new_page, team, tmp_path):
    member, frames = team["annotator"], np.full((8, 64, 96, 3), 180, np.uint8)
    for at, frame in enumerate(frames):
        frame[:, 10 + at : 14 + at] = 20
    page = new_page(member)
    page.goto("/studio")
    choose_model(page, "Phantom to surgery")
    page.get_by_label("Files to convert").set_input_files(
        write_video(tmp_path / "bench.mov", frames, sound=True)
    )
    expect(page.locator("video")).to_have_count(2)
    accessible(page, "/studio")
    page.locator("video[controls]").evaluate("video => video.play()")
    until(page, "[...document.querySelectorAll('video')].every(video => video.currentTime > 0.2)")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    times, _, sound, comment = read_video(download.value.path())
    assert (times, sound is not None, "Synthetic" in comment) == (
        [40 * at for at in range(8)],
        True,
        True,
    )

    (conversion,) = member.all("conversions")
    member.succeeded(
        member.start(f"/api/conversions/{conversion['id']}/rate/", json={"study": "realness"})
    )
    page.get_by_role("button", name="Have it rated").click()
    page.get_by_role("menuitem", name="Reliability").click()
    page.get_by_role("link", name="Reliability of surgery").click()
    page.goto(page.get_by_label("Link for raters").input_value())
    page.get_by_role("button", name="Begin").click()
    page.get_by_label("White sutures in the source").select_option("3")
    for answer in [
        *page.get_by_role("button", name="No", exact=True).all(),
        page.get_by_role("button", name="Agrees well"),
    ]:
        answer.click()
    expect(page.get_by_role("img", name="The source")).to_have_js_property("naturalWidth", 96)
    accessible(page, "/rate")
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("progressbar", name="Item 2 of 8")).to_be_attached()
    assert [study["kind"] for study in member.all("rating-studies")] == ["reliability", "realness"]
