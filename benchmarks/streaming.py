"""The stream, through a running site to Chromium on loopback."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.figures import Figure, Figures
from tests.support.bead import bead_session
from tests.support.browser import launch
from tests.support.lossy import LossyRelay
from tests.support.site import Site

WATCH = """
window.frames_seen = [];
new PerformanceObserver((list) => {
  for (const { startTime, duration } of list.getEntries()) frames_seen.push([startTime, duration]);
}).observe({ type: "measure" });
"""
TURN = """async ([seconds, everyMs]) => {
  frames_seen.length = 0;
  const canvas = document.querySelector("canvas");
  const timer = setInterval(
    () => canvas.dispatchEvent(new KeyboardEvent("keydown", { code: "ArrowLeft", shiftKey: true })),
    everyMs,
  );
  await new Promise((done) => setTimeout(done, 1000 * seconds));
  clearInterval(timer);
  return frames_seen;
}"""


def run() -> Figures:
    with (
        TemporaryDirectory() as folder,
        Site(Path(folder)) as site,
        sync_playwright() as playwright,
    ):
        member = site.new_team()["clinician"]
        session = bead_session(member)
        browser = launch(playwright)
        context = browser.new_context(viewport={"width": 900, "height": 400})
        context.add_cookies([member.cookie()])
        for route, loss in ("WebRTC", 0), ("WebRTC", 0.05), ("WebSocket", 1):
            page = context.new_page()
            relay = LossyRelay(page, 1 if loss == 1 else 0) if loss else None
            page.add_init_script(WATCH)
            page.goto(f"{site.url}/sessions/{session}")
            expect(page.locator("[data-stream]")).to_contain_text(route, timeout=60_000)
            _turn(page, 4)
            if relay:
                relay.loss = loss
            started_ms, delays_ms = _turn(page, 12).T
            shown_by = page.locator("[data-stream]").inner_text().split()[0]
            freeze_ms = np.diff(started_ms + delays_ms).max()
            name = f"{shown_by}, {loss:.0%} of UDP lost"
            beside = f"95th percentile {np.percentile(delays_ms, 95):.0f}"
            yield Figure(f"{name}: pose to frame", np.median(delays_ms), "ms", beside, at_most=50)
            yield Figure(f"{name}: longest freeze", freeze_ms, "ms", at_most=1000)
            page.close()
            time.sleep(1)


def _turn(page: Page, seconds: int) -> Any:
    return np.array(page.evaluate(TURN, [seconds, 66]))
