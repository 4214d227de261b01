"""The reading room in Chromium, on studies of 50, 500 and 2,000 slices over loopback."""

import io
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import expect, sync_playwright

from benchmarks import ohif_peer
from benchmarks.figures import Figure, Figures, against, slow_end
from benchmarks.sizes import Inputs
from tests.support.browser import launch, pane
from tests.support.frames import folder_files, zipped
from tests.support.site import Site

OPENINGS, MOVES, WINDOW = 3, 30, {"width": 1440, "height": 860}
WATCHING = """
const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
window.shown = (holds) => new Promise((done) => {
  const observer = new MutationObserver(() => {
    if (!holds()) return;
    observer.disconnect();
    painted().then(() => done(performance.now()));
  });
  const changes = { subtree: true, childList: true, attributes: true, characterData: true };
  observer.observe(document, changes);
});
const opening = ["[data-drawn=true]", "[aria-busy=false]"];
window.opened = Promise.all(opening.map((each) => shown(() => document.querySelector(each))));
window.watch = (selector) => {
  const before = document.querySelector(selector).textContent;
  const changed = shown(() => document.querySelector(selector).textContent !== before);
  window.took = changed.then((at) => at - window.acted);
};
for (const type of ["pointermove", "keydown"])
  addEventListener(type, (event) => (window.acted = event.timeStamp), true);
"""


def run() -> Figures:
    with (
        TemporaryDirectory() as folder,
        Site(Path(folder)) as site,
        sync_playwright() as playwright,
    ):
        browser = launch(playwright)
        for slices in 50, 500, 2000:
            clinician = site.new_team()["clinician"]
            with TemporaryDirectory() as scratch:
                series = Inputs(Path(scratch), slices, 0, 0).series
                study = clinician.upload(io.BytesIO(zipped(folder_files(series))))["result"][
                    "studies"
                ][0]
            for figure in _time_study(browser, clinician, study):
                yield replace(figure, name=f"{slices:,} slices: {figure.name}")


def _time_study(browser, clinician, study: str) -> Figures:
    cookie = clinician.cookie()

    @contextmanager
    def opened(url, script):
        """With an empty cache."""
        with browser.new_page(viewport=WINDOW, service_workers="block") as page:
            page.context.add_cookies([cookie])
            page.add_init_script(script)
            page.goto(url, wait_until="commit")
            yield page, np.divide(page.evaluate("opened"), 1000)

    def openings(url, script):
        for _ in range(OPENINGS):
            with opened(url, script) as (_, taken_s):
                yield taken_s

    ours = f"{clinician.site.url}/studies/{study}", WATCHING
    first, whole = np.transpose([*openings(*ours)])
    beside = f"at worst {first.max():.2f}; everything after {np.median(whole):.1f}"
    yield Figure("first slice", np.median(first), "s", beside, at_most=1)
    with opened(*ours) as (page, _):
        yield from _work(page)
    with ohif_peer.in_ohif(clinician) as url:
        peer_s = np.median([*openings(url, ohif_peer.WATCHING)])
    yield against("first slice", np.median(first), "OHIF", peer_s)


def _work(page) -> Figures:
    box = pane(page, "Axial").bounding_box()
    x, y = box["x"] + 0.35 * box["width"], box["y"] + 0.45 * box["height"]

    def timed(title, selector, act, at_most=None):
        times_ms = []
        for step in range(1, MOVES + 1):
            page.evaluate("(selector) => watch(selector)", selector)
            act(step)
            times_ms.append(page.evaluate("took"))
        return slow_end(title, times_ms, at_most)

    def press(key, x, y):
        page.keyboard.press(key)
        page.mouse.move(x, y)
        page.mouse.down()

    page.mouse.move(x, y)
    keys = "ArrowUp", "ArrowDown"
    yield timed(
        "next slice", "[aria-label='Axial plane']", lambda n: page.keyboard.press(keys[n > 15])
    )

    press("d", x, y - 150)
    page.mouse.move(x + 60, y + 150)
    page.mouse.up()
    expect(page.locator("[data-settled=true]")).to_be_visible(timeout=60_000)
    press("c", x + 6, y - 120)
    remnant = "[data-volume=remnant]"
    yield timed(
        "moved plane to remnant",
        remnant,
        lambda n: page.mouse.move(x + 6 - 2 * n, y - 120),
        at_most=100,
    )
    page.mouse.up()

    page.get_by_role("tab", name="Lesion").click()
    page.keyboard.press("b")
    page.get_by_label("Sphere").check()
    press("e", x - 60, y)
    volumes = "[aria-label=Measurements]"
    yield timed("eraser to volume", volumes, lambda n: page.mouse.move(x - 60 + 6 * n, y - 2 * n))
    page.mouse.up()

    started = time.perf_counter()
    page.keyboard.press("Control+s")
    page.get_by_role("region", name="Unsaved edits").wait_for(state="hidden")
    saved = time.perf_counter()
    with page.expect_download():
        page.get_by_role("button", name="PDF report").click()
    yield Figure("writing the PDF", time.perf_counter() - saved, "s")
    yield Figure("saving a correction", saved - started, "s")
