"""The stream, through a running site to Chromium on loopback."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from playwright.sync_api import Page, expect, sync_playwright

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


def run() -> None:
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
        print("Targets: pose to frame under 50 ms; no freeze over 1 s at 5% packet loss")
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
            median, slow = np.percentile(delays_ms, [50, 95])
            print(
                f"{shown_by:10}{loss:4.0%} of UDP lost: pose to frame {median:.0f} ms "
                f"(95th percentile {slow:.0f}); longest freeze {freeze_ms:.0f} ms"
            )
            page.close()
            time.sleep(1)


def _turn(page: Page, seconds: int) -> Any:
    return np.array(page.evaluate(TURN, [seconds, 66]))
