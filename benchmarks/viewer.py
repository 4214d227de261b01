"""The reading room in Chromium, on studies of 50, 500 and 2,000 slices over loopback."""

import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import expect, sync_playwright

from benchmarks.figures import Figure, Figures, slow_end
from benchmarks.scans import long_scan
from inference.volumes.formats.nifti import write_nifti
from tests.support.browser import launch, pane
from tests.support.site import Site

OPENINGS, MOVES = 3, 30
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
    with TemporaryDirectory() as folder, Site(Path(folder)) as site:
        for slices, step_mm in (50, 4), (500, 0.8), (2000, 0.8):
            write_nifti(long_scan(slices, step_mm), path := Path(folder) / "scan.nii.gz")
            clinician = site.new_team()["clinician"]
            study = clinician.upload(path.read_bytes())["result"]["studies"][0]
            for figure in _time_study(clinician, study):
                yield replace(figure, name=f"{slices:,} slices: {figure.name}")


def _time_study(clinician, study: str) -> Figures:
    with sync_playwright() as playwright:
        browser, cookie, openings, context = launch(playwright), clinician.cookie(), [], None
        for _ in range(OPENINGS):
            if context:
                context.close()
            context = browser.new_context(viewport={"width": 1440, "height": 860})
            context.add_cookies([cookie])
            context.add_init_script(WATCHING)
            page = context.new_page()
            page.goto(f"{clinician.site.url}/studies/{study}", wait_until="commit")
            openings.append(page.evaluate("opened"))
        first, whole = np.transpose(openings) / 1000
        beside = f"at worst {first.max():.2f}; everything after {np.median(whole):.1f}"
        yield Figure("first slice, with an empty cache", np.median(first), "s", beside, at_most=1)
        yield from _work(page)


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
