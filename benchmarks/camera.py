"""From a camera in Chromium, through a model, and back to its screen, on loopback."""

import re
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import expect, sync_playwright

from benchmarks.figures import Figure, Figures
from benchmarks.training_data import DATA
from tests.support.browser import launch
from tests.support.live import choose_model, write_camera
from tests.support.site import Site

CASES = [
    ("Phantom to surgery", "phantom/jigsaws_suturing_F001.mp4", (256, 256)),
    ("Clear smoke", "smoky/desmokelap_clip09.mp4", (854, 480)),
]


def run() -> Figures:
    with (
        TemporaryDirectory() as folder,
        Site(Path(folder)) as site,
        sync_playwright() as playwright,
    ):
        member = site.new_team()["annotator"]
        for use, clip, size in CASES:
            browser = launch(playwright, *write_camera(Path(folder), DATA / "video" / clip, size))
            page = browser.new_page(viewport={"width": 820, "height": 400})
            page.context.add_cookies([member.cookie()])
            page.goto(f"{site.url}/simulators/{member.make('/api/sessions/', kind='camera')['id']}")
            page.get_by_label("Lines").select_option(str(size[1]))
            choose_model(page, use)
            expect(status := page.get_by_role("status")).to_contain_text(
                re.compile(r"[1-9] frames .* WebRTC"), timeout=90_000
            )
            page.wait_for_timeout(6000)
            readings = [
                page.wait_for_timeout(1000) or re.findall(r"\d+", status.inner_text())
                for _ in range(10)
            ]
            rate, delay_ms = (median(map(int, each)) for each in zip(*readings, strict=True))
            yield Figure(f"{use} at {size[0]}×{size[1]}", rate, "a second", at_least=30)
            yield Figure(f"{use}, delay", delay_ms, "ms", at_most=100)
            browser.close()
