"""Each screen in Chromium, from the navigation until nothing on it is still loading."""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.figures import Figure, Figures
from inference.samples.abdomen import synthetic_abdomen
from tests.support.browser import launch
from tests.support.site import Site
from tests.support.world import furnish

SCREENS = (
    "/ /studies/{studies} /patients/{patients} /clips/{clips} /headsets /studio /datasets "
    "/datasets/{datasets} /campaigns /campaigns/{campaigns} /campaigns/{campaigns}/annotate "
    "/rating-studies/{rating} /models /models/{models} /runs/{runs} /exchange /people /audit "
    "/operation /account"
).split()
SETTLED = """() => new Promise((done) => {
  let timer, changedAt = performance.now();
  const wait = () => {
    clearTimeout(timer);
    const shown = (selector) => document.querySelector(selector);
    if (shown("main *") && !shown("[aria-label=Loading]"))
      timer = setTimeout(() => done(changedAt / 1000), 400);
  };
  new MutationObserver(() => ((changedAt = performance.now()), wait()))
    .observe(document, { subtree: true, childList: true });
  wait();
})"""


def run() -> Figures:
    with (
        TemporaryDirectory() as folder,
        Site(Path(folder)) as site,
        sync_playwright() as playwright,
    ):
        ids = furnish(team := site.new_team(), synthetic_abdomen()[0])
        page = launch(playwright).new_page(viewport={"width": 1440, "height": 860})
        page.context.add_cookies([team["root"].cookie()])
        for screen in SCREENS:
            first_s, *later_s = (_open(page, site.url + screen.format(**ids)) for _ in range(4))
            yield Figure(screen, median(later_s), "s", f"first visit {first_s:.2f} s", at_most=1)


def _open(page, url):
    page.goto(url, wait_until="commit")
    return page.evaluate(SETTLED)
