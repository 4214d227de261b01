import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.accessibility import FRONTEND, accessible


def test_no_screen_is_left_out_of_the_accessibility_checks():
    routes = set(re.findall(r'path: "(.+?)"', (FRONTEND / "src/router.tsx").read_text()))
    tests = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*.py"))
    assert set(re.findall(r'accessible\(\w+, "([/*].*?)"\)', tests)) == {"/", *routes}


def test_the_screens_that_need_no_data_are_accessible(new_page, clinician):
    def visit(path, text):
        page.goto(path)
        expect(page.get_by_text(text)).to_be_visible()

    page = new_page()
    visit("/setup", "Create the first user")
    accessible(page, "/setup")
    visit("/password", "Choose a password")
    accessible(page, "/password")
    visit("/forgotten", "Email me a link")
    accessible(page, "/forgotten")
    visit("/turned-away", "That did not work")
    accessible(page, "/turned-away")
    visit("/join", "Pair this device")
    accessible(page, "/join")
    page = new_page(clinician, width=390)
    visit("/nowhere", "Nothing here")
    accessible(page, "*")
    page.get_by_role("button", name="Pages").click()
    page.get_by_role("menuitem", name="Headsets").click()
    expect(page.get_by_text("None. Pair one above.")).to_be_visible()
    accessible(page, "/headsets")
