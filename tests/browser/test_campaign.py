from playwright.sync_api import expect

from tests.support.accessibility import accessible
from tests.support.browser import until
from tests.support.datasets import new_campaign, new_dataset, stills
from tests.support.frames import blotches, write_video
from tests.support.pairs import pair_files
from tests.support.site import eventually


def annotate(page):
    page.goto("/campaigns")
    page.get_by_role("link", name="Annotate").click()
    expect(page.get_by_role("option").first).to_be_visible()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_two_annotators_and_an_admin_go_from_upload_to_a_published_version(
    new_page, team, sample_frames, abdomen_files
):
    team["clinician"].submit(abdomen_files[0].read_bytes())
    admin = new_page(team["admin"])
    admin.goto("/datasets")
    admin.get_by_role("button", name="New dataset").click()
    admin.get_by_role("textbox", name="Name").fill("Colon <b>frames</b>")
    admin.get_by_role("button", name="Create").click()
    admin.get_by_role("button", name="Add files").click()
    accessible(admin)
    admin.get_by_label("Files to upload").set_input_files(sorted(sample_frames.glob("*.jpg"))[::10])
    expect(admin.get_by_text("6 frames in 3 groups")).to_be_visible()
    admin.get_by_role("button", name="Start a campaign").click()
    admin.get_by_role("textbox", name="Name").fill("First pass")
    admin.get_by_label("% sent blind to several").fill("100")
    accessible(admin)
    admin.get_by_role("button", name="Start the campaign").click()
    expect(admin.get_by_role("link", name="Annotate")).to_be_visible()
    team["admin"].settle()

    # The first marks two frames, reloads, and confirms the page while the connection is down.
    first = new_page(team["annotator"])
    annotate(first)
    press(
        first,
        "a",
        "0",
        "ArrowUp",
        "ArrowUp",
        "ArrowLeft",
        "ArrowLeft",
        "ArrowLeft",
        "2",
        "ArrowRight",
        "3",
        "z",
        "7",
    )
    first.reload()
    expect(first.get_by_role("option").nth(1)).to_have_text("Blur")
    accessible(first, "/campaigns/:id/annotate")
    first.context.set_offline(True)
    press(first, "Enter")
    expect(first.get_by_role("status")).to_contain_text("6 answers will be sent later")
    first.context.set_offline(False)
    first.reload()
    expect(first.get_by_text("Nothing is left for you")).to_be_visible()

    # The second goes frame by frame, agrees on the tool, and is unsure of the blur.
    second, heard = new_page(team["colleague"]), []
    second.on(
        "response",
        lambda response: (
            "/api/campaigns/" in response.url and response.status == 200 and heard.append(response)
        ),
    )
    annotate(second)
    expect(second.locator("[data-by=person]")).to_have_count(0)
    assert not any(
        team["annotator"].username in each.text() or "unsure" in each.text() for each in heard
    )
    press(second, "g", "0", "2", "Enter", "0", "u")
    second.get_by_role("textbox", name="Comment").fill("Soft, or just dark?")
    press(second, "Enter")
    expect(second.get_by_role("dialog")).to_have_count(0)
    press(second, "Enter", *["0", "Enter"] * 4)
    expect(second.get_by_role("status")).to_have_text("6 frames answered. All saved.")

    campaign, (study,) = (
        admin.url.rpartition("/")[2],
        eventually(lambda: team["clinician"].all("studies")),
    )
    for page in first, second:
        paths = [f"campaigns/{campaign}/{part}" for part in ("progress", "frames", "table")] + [
            f"studies/{study['id']}"
        ]
        assert [page.request.get(f"/api/{path}/").status for path in paths] == [403, 403, 403, 404]
        assert page.request.get("/api/patients/").json()["count"] == 0

    expect(admin.get_by_role("status")).to_contain_text(
        "5 answered · 0 settled · 0 on the model's word · 1 disputed"
    )
    expect(admin.get_by_role("row", name="Tool")).to_contain_text("1.00")
    disputed = admin.get_by_role("group").filter(has_text="Soft, or just dark?")
    disputed.locator("label", has_text="Blur").click()
    accessible(admin, "/campaigns/:id")
    disputed.get_by_role("button", name="Settle: remove").click()
    expect(admin.get_by_text("No frame is disputed")).to_be_visible()
    admin.get_by_role("button", name="Finish and publish").click()
    admin.get_by_role("link", name="Open the cleansed version").click()
    expect(admin.get_by_role("heading", name="Colon <b>frames</b>")).to_be_visible()
    expect(admin.get_by_role("region", name="Cleansing report")).to_contain_text(
        "Removed 2 of 6 frames"
    )
    admin.get_by_label("Tag", exact=True).select_option("tool")
    expect(admin.get_by_text("1 item", exact=True)).to_be_visible()
    accessible(admin, "/datasets/:id")
    admin.get_by_role("link", name="Datasets").first.click()
    expect(admin.get_by_text("version 2")).to_be_visible()
    accessible(admin, "/datasets")
    admin.get_by_role("link", name="Campaigns").click()
    expect(admin.get_by_role("link", name="First pass")).to_be_visible()
    accessible(admin, "/campaigns")


def test_one_action_answers_a_range_of_a_video_and_undo_takes_it_back(new_page, team, tmp_path):
    owner = team["annotator"]
    video = write_video(tmp_path / "op.mp4", [blotches(at) for at in range(10)]).read_bytes()
    campaign = new_campaign(
        owner, new_dataset(owner, {"op.mp4": video}, interval_s=0), batch_size=3
    )
    annotate(page := new_page(owner))
    press(page, "8", "r")
    page.get_by_role("slider", name="Last frame").focus()
    press(page, *["ArrowRight"] * 6)
    accessible(page)
    page.get_by_role("button", name="Remove 7 frames").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    eventually(lambda: owner.read(f"{campaign}/frames/?state=agreed")["count"] == 7)
    press(page, "z")
    eventually(lambda: owner.read(f"{campaign}/frames/?state=agreed")["count"] == 0)
    expect(page.get_by_role("option").first).to_have_text("Smoke")


def test_a_rater_with_only_the_link_rates_and_the_owner_sees_the_radar(new_page, team):
    new_dataset(team["annotator"], stills(2), name="Real")
    new_dataset(team["annotator"], pair_files(2), "pairs", name="Made")
    owner = new_page(team["annotator"])
    owner.goto("/")
    owner.get_by_role("button", name="New rating study").click()
    owner.get_by_role("textbox", name="Name").fill("Smoke")
    owner.get_by_label("Mixed with").select_option(label="Real, version 1")
    accessible(owner)
    owner.get_by_role("button", name="Open the study").click()

    rater = new_page()
    rater.goto(owner.get_by_label("Link for raters").input_value())
    rater.get_by_label("Your group").select_option("Medical")
    rater.get_by_role("button", name="Begin").click()
    for number in range(1, 5):
        expect(rater.get_by_role("progressbar", name=f"Item {number} of 4")).to_be_attached()
        until(rater, "document.querySelector('img').naturalWidth")
        if number == 1:
            accessible(rater, "/rate")
        press(rater, "4")
    expect(rater.get_by_text("All your ratings are saved")).to_be_visible()
    owner.reload()
    expect(owner.get_by_role("row", name="Made, version 1 Medical")).to_contain_text("3.00")
    expect(owner.get_by_role("figure", name="Medical").locator(".recharts-radar")).to_have_count(2)
    accessible(owner, "/rating-studies/:id")
