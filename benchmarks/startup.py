"""How soon the command answers, and how soon a site is ready."""

import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.figures import Figure, Figures, short
from benchmarks.measuring import command_seconds, once
from tests.support.site import VISCERA, Site

CHECKOUT = Path(__file__).parents[1]


def run() -> Figures:
    timed = partial(command_seconds, repeats=9)
    help_s, bare_s = timed(VISCERA, "--help"), timed(sys.executable, "-c", "")
    yield Figure("viscera --help", help_s, "s", f"Python alone {short(bare_s)} s", at_most=0.3)
    make_s = timed("make", "--dry-run", "--directory", CHECKOUT, "setup")
    with TemporaryDirectory() as folder:
        site = Site(Path(folder), empty=True)
        for name, limit in ("The first start of a site", None), ("A second make run", 5):
            ready_s = make_s + once(partial(_start, site))
            site.__exit__()
            beside = f"to its first page; make's checks take {short(make_s)} s of it"
            yield Figure(name, ready_s, "s", beside, at_most=limit)


def _start(site):
    site.start()
    for path in "/healthz", "/", "/api/entrance/":
        httpx.get(site.url + path, trust_env=False).raise_for_status()
