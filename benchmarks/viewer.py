"""The reading room in Chromium, on a 512×512×500 study over loopback."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import expect, sync_playwright

from benchmarks.scans import long_scan
from inference.volumes.formats.nifti import write_nifti
from tests.support.browser import launch, pane
from tests.support.site import Site

OPENINGS, MOVES = 5, 30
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


def run() -> None:
    with TemporaryDirectory() as folder, Site(Path(folder)) as site:
        write_nifti(long_scan(500), path := Path(folder) / "scan.nii")
        clinician = site.new_team()["clinician"]
        time_study(clinician, clinician.upload(path.read_bytes())["result"]["studies"][0])


def time_study(clinician, study: str) -> None:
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
        print(
            f"With an empty cache: first slice {np.median(first):.2f} s, at worst "
            f"{first.max():.2f} s (target: 1); everything {np.median(whole):.1f} s"
        )
        _work(page)


def _work(page) -> None:
    box = pane(page, "Axial").bounding_box()
    x, y = box["x"] + 0.35 * box["width"], box["y"] + 0.45 * box["height"]

    def timed(title, selector, act):
        times_ms = []
        for step in range(1, MOVES + 1):
            page.evaluate("(selector) => watch(selector)", selector)
            act(step)
            times_ms.append(page.evaluate("took"))
        print(f"{title}: median {np.median(times_ms):.0f} ms, at worst {max(times_ms):.0f} ms")

    def press(key, x, y):
        page.keyboard.press(key)
        page.mouse.move(x, y)
        page.mouse.down()

    page.mouse.move(x, y)
    keys = "ArrowUp", "ArrowDown"
    timed("Next slice", "[aria-label='Axial plane']", lambda n: page.keyboard.press(keys[n > 15]))

    press("d", x, y - 150)
    page.mouse.move(x + 60, y + 150)
    page.mouse.up()
    expect(page.locator("[data-settled=true]")).to_be_visible(timeout=60_000)
    press("c", x + 6, y - 120)
    remnant = "[data-volume=remnant]"
    timed(
        "Moved plane to remnant (target: 100)",
        remnant,
        lambda n: page.mouse.move(x + 6 - 2 * n, y - 120),
    )
    page.mouse.up()

    page.get_by_role("tab", name="Lesion").click()
    page.keyboard.press("b")
    page.get_by_label("Sphere").check()
    press("e", x - 60, y)
    volumes = "[aria-label=Measurements]"
    timed("Eraser to volume", volumes, lambda n: page.mouse.move(x - 60 + 6 * n, y - 2 * n))
    page.mouse.up()

    started = time.perf_counter()
    page.keyboard.press("Control+s")
    page.get_by_role("region", name="Unsaved edits").wait_for(state="hidden")
    saved = time.perf_counter()
    with page.expect_download():
        page.get_by_role("button", name="PDF report").click()
    print(f"Saving a correction: {saved - started:.1f} s; PDF: {time.perf_counter() - saved:.1f} s")
