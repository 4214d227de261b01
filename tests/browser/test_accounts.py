import re

import pyotp
from playwright.sync_api import expect

from tests.support.accessibility import accessible
from tests.support.dicom import ball_series, zipped
from tests.support.teams import PASSWORD


def open_from_menu(page, user, item):
    page.get_by_role("button", name=user).click()
    page.get_by_role("menuitem", name=item, exact=True).click()


def test_a_clinician_is_invited_sets_up_a_second_factor_is_audited_and_removed(new_page, team):
    root, name = team["root"], f"invited{team['root'].team}"
    root.upload(zipped(ball_series()))
    admin = new_page(root)
    admin.goto("/")
    open_from_menu(admin, root.username, "Operation")
    expect(admin.get_by_text("Database up")).to_be_visible()
    accessible(admin, "/operation")
    open_from_menu(admin, root.username, "People")
    expect(admin.get_by_role("row", name=root.username)).to_be_visible()
    accessible(admin, "/people")
    admin.get_by_role("button", name="Invite someone").click()
    admin.get_by_role("dialog").get_by_label("Clinician").check()
    accessible(admin)
    admin.get_by_role("button", name="Make the invitation").click()

    page = new_page()
    page.goto(admin.locator("pre").inner_text())
    page.get_by_label("User name").fill(name)
    accessible(page, "/invitation")
    page.locator("[name=password]").fill(PASSWORD)
    page.get_by_role("button", name="Create my account").click()
    expect(page.get_by_role("link", name=re.compile("Tester"))).to_be_visible()
    open_from_menu(page, name, "Your account")
    expect(page.get_by_text("A token lets a script")).to_be_visible()
    accessible(page, "/account")
    page.get_by_role("button", name="Set up two-factor sign-in").click()
    page.locator("[name=password]").fill(PASSWORD)
    page.get_by_role("button", name="Continue").click()
    page.locator("[name=code]").fill(pyotp.TOTP(page.locator("code").inner_text()).now())
    accessible(page)
    page.get_by_role("button", name="Switch on").click()
    recovery = page.locator("pre").inner_text().split()
    page.get_by_role("button", name="I have kept them").click()
    open_from_menu(page, name, "Sign out")
    page.get_by_label("User name").fill(name)
    assert page.url == f"{root.site.url}/"
    accessible(page)
    page.locator("[name=password]").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.locator("[name=code]").fill(recovery[0])
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("link", name=re.compile("Tester"))).to_be_visible()

    admin.goto("/audit")
    expect(admin.get_by_role("row", name=re.compile(f"{name}.*Saw.*Tester")).first).to_be_visible()
    accessible(admin, "/audit")
    admin.goto("/people")
    admin.get_by_role("row", name=re.compile(name)).get_by_role("button", name="Remove").click()
    admin.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_text("Only clinicians see patients")).to_be_visible()
