"""100,000 studies, and 50 people who open the worklist or search it."""

import random
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.figures import Figures, slow_end
from inference.samples.abdomen import synthetic_abdomen
from inference.volumes.formats.nifti import write_nifti
from tests.support.services import Hospital
from tests.support.site import Client, Site
from tests.support.world import in_site

STUDIES, PEOPLE, SECONDS = 100_000, 50, 40
PAUSE_S = 1, 5
"""Between one person's requests: far less than anyone reads a list for."""


def browse(client, seed):
    draw, times, end = random.Random(seed), defaultdict(list), time.monotonic() + SECONDS
    searches = {
        "Worklist": lambda: "",
        "Search, one match": lambda: f"id{draw.randrange(STUDIES):06}",
        "Search, many matches": lambda: f"family{draw.randrange(100)}",
    }
    time.sleep(draw.uniform(0, PAUSE_S[1]))
    while time.monotonic() < end:
        name, started = draw.choice([*searches]), time.perf_counter()
        assert client.make("/api/worklist/search/", text=searches[name]())["results"]
        if name == "Worklist":
            client.read("/api/jobs/?kind=import&kind=sample&noteworthy=true")
        times[name].append(time.perf_counter() - started)
        time.sleep(draw.uniform(*PAUSE_S))
    return times


def prepare(site, folder):
    first = site.new_team()["clinician"]
    write_nifti(synthetic_abdomen()[0], path := folder / "scan.nii.gz")
    first.upload(path.read_bytes(), path.name)
    tokens = in_site(site, "crowd.multiply", first.team, STUDIES, PEOPLE)
    if site.hospital:
        site.sql("VACUUM ANALYZE")  # As autovacuum would have, by then.
    return tokens


def measure(mode, site, tokens):
    people = [Client(site, None, "", token) for token in tokens]
    with ThreadPoolExecutor(PEOPLE) as pool:
        found = list(pool.map(browse, people, range(PEOPLE)))
    for name in sorted({name for each in found for name in each}):
        times = [1000 * seconds for each in found for seconds in each[name]]
        yield slow_end(f"{mode}: {name}", times, at_most=200)


def run() -> Figures:
    with Hospital() as hospital:
        for mode, environment in ("Embedded", {}), ("Hospital", hospital.new_site()):
            with TemporaryDirectory() as folder, Site(Path(folder), **environment) as site:
                yield from measure(mode, site, prepare(site, Path(folder)))
