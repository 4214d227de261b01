from playwright.sync_api import expect

from tests.support.accessibility import accessible


def test_an_admin_sets_up_and_tries_out_a_destination(new_page, team, tmp_path):
    page = new_page(team["root"])
    page.goto("/exchange")
    ways_out = page.get_by_role("region", name="Ways out")
    ways_out.get_by_role("button", name="Add").click()
    page.get_by_role("menuitem", name="Output folder").click()
    page.get_by_role("textbox", name="Name").fill("Results")
    page.get_by_role("textbox", name="Folder").fill(str(tmp_path / "out"))
    accessible(page)
    page.get_by_role("button", name="Save").click()
    ways_out.get_by_role("button", name="Test").last.click()
    expect(ways_out).to_contain_text("does not exist")
    (tmp_path / "out").mkdir()
    ways_out.get_by_role("button", name="Test").last.click()
    expect(ways_out).to_contain_text("The folder can be written to.")
    accessible(page, "/exchange")


def test_the_api_page_and_the_user_admin_load_without_any_outside_host(new_page, team):
    page = new_page(team["root"])
    page.goto("/api/docs/")
    expect(page.get_by_text("/api/campaigns/").first).to_be_visible()
    page.goto(f"/admin/accounts/user/?q={team['annotator'].username}")
    page.get_by_role("link", name=team["annotator"].username, exact=True).click()
    expect(page.locator("#id_memberships-0-role")).to_have_value("annotator")
