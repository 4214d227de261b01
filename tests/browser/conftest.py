import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import launch
from tests.support.client import from_a_new_desk
from tests.support.waiting import PATIENCE_S

PATIENCE_MS = 1000 * PATIENCE_S
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package")
def browser(playwright):
    return launch(playwright)


@pytest.fixture
def new_page(browser, site):
    """Opens a blank page, signed in as a member if one is given. No page may throw, break the
    content security policy or call outside."""
    contexts, faults = [], []

    def open_page(member=None, width=1280, height=800, using=browser):
        contexts.append(
            using.new_context(
                base_url=site.url,
                viewport={"width": width, "height": height},
                extra_http_headers=from_a_new_desk(),
            )
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on(
            "console", lambda said: "Content Security" in said.text and faults.append(said.text)
        )
        page.on(
            "request",
            lambda sent: (
                site.url in sent.url
                or sent.url.startswith(("data:", "blob:"))
                or faults.append(sent.url)
            ),
        )
        if member:
            page.context.add_cookies([member.cookie()])
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
