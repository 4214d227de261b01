"""The site's memory over an hour of streaming to Chromium by WebRTC, while 100 scans come in."""

import re
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import numpy as np
import psutil
from playwright.sync_api import expect, sync_playwright

from benchmarks.figures import Figure, Figures
from benchmarks.scans import distinct_scans
from tests.support.bead import bead_session
from tests.support.browser import launch
from tests.support.site import Site

HOUR_S, SCANS, TURN_EVERY_S, PERIODS = 3600, 100, 0.3, 6
COUNT_FRAMES = """
window.frames_seen = 0;
new PerformanceObserver((list) => (frames_seen += list.getEntries().length))
  .observe({ type: "measure" });
"""


def run() -> Figures:
    with (
        TemporaryDirectory() as folder,
        Site(Path(folder), "--queues", "import,inference,live") as site,
        sync_playwright() as playwright,
    ):
        clinician = site.new_team()["clinician"]
        page = launch(playwright).new_page(viewport={"width": 480, "height": 300})
        page.context.add_cookies([clinician.cookie()])
        page.add_init_script(COUNT_FRAMES)
        page.goto(f"{site.url}/sessions/{bead_session(clinician)}")
        expect(route := page.locator("[data-stream]")).to_contain_text("WebRTC", timeout=120_000)
        (sender := Thread(target=_send_scans, args=[clinician], daemon=True)).start()
        samples = []
        while sender.is_alive():
            for _ in range(10):
                page.locator("canvas").first.press("Shift+ArrowLeft")
                time.sleep(TURN_EVERY_S)
            samples.append(_megabytes(site))
        clinician.settle()
        yield Figure("Frames streamed", page.evaluate("frames_seen"), beside=route.text_content())
        measured = clinician.read("/api/segmentations/")["count"]
        yield Figure("Scans measured", measured, at_least=SCANS)
    medians = np.array([np.median(part, axis=0) for part in np.array_split(samples, PERIODS)])
    for name, sizes in zip(["Web process", "Its job processes"], medians.T, strict=True):
        beside = f"MB in each ten minutes: {', '.join(f'{size:.0f}' for size in sizes)}"
        growth = 100 * (sizes[-1] / sizes[1] - 1)
        yield Figure(f"{name}: growth, second ten minutes to last", growth, "%", beside, at_most=5)


def _send_scans(clinician):
    started = time.monotonic()
    for number, content in enumerate(distinct_scans(SCANS), start=1):
        clinician.submit(content, "scan.nii.gz")
        time.sleep(max(0, started + number * HOUR_S / SCANS - time.monotonic()))


def _megabytes(site):
    web = psutil.Process(site.process.pid)
    return _own_megabytes(web), sum(map(_own_megabytes, web.children(recursive=True)))


def _own_megabytes(process):
    """Without mapped files, and with pages that forks share counted once."""
    totals = Path(f"/proc/{process.pid}/smaps_rollup").read_text()
    return int(re.search(r"Pss_Anon: +(\d+)", totals)[1]) * 1024 / 1e6
