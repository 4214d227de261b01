"""Importing frames, and 20 annotators at once in a campaign of 200,000."""

import csv
import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.figures import Figure, Figures, slow_end
from benchmarks.training_data import DATA
from tests.support.datasets import answer, new_campaign
from tests.support.frames import folder_files, zipped
from tests.support.site import Client, Site, viscera

FRAMES, ANNOTATORS, SECONDS, PAGE_S = 200_000, 20, 40, 3
FILL = """
import numpy as np
from django.db import transaction
from webapp.accounts.models import *
from webapp.datasets.models import *
from webapp.registry.current import current_model
version, random = Version.objects.get(pk="{version}"), np.random.default_rng(0)
model, first = current_model(version.team, "cleansing"), version.entries.first().item
fields = {{f.attname: getattr(first, f.attname) for f in Item._meta.fields if f.name != "id"}}
with transaction.atomic():
    for start in range(version.entries.count(), {frames}, 5000):
        items = Item.objects.bulk_create(
            Item(**fields | dict(
                name=f"{{at}}.jpg", suggested_by=model.sha256,
                chances=dict(tool=random.beta(0.3, 1)),
                embedding=random.normal(0, 1 / 16, 256).astype("f2").tobytes(),
            ))
            for at in range(start, min(start + 5000, {frames}))
        )
        Entry.objects.bulk_create(Entry(version=version, item=i, split="train") for i in items)
    for number in range({annotators}):
        user = User.objects.create(username=f"many{{number}}")
        user.join(version.team, ["annotator"])
        print(user.username, ApiToken.issue(user))
"""


def run() -> Figures:
    with TemporaryDirectory() as folder, Site(Path(folder)) as site:
        owner = site.new_team()["admin"]
        for name in "laparoscopy/smoky", "laparoscopy/clean", "colonoscopy/images":
            version = yield from _time_import(owner, name)
        script = FILL.format(version=version, frames=FRAMES, annotators=ANNOTATORS)
        made = viscera("manage", "shell", "-v0", "-c", script, env=site.environment)
        people = [Client(site, owner.team, *line.split()) for line in made.stdout.splitlines()]
        started = time.perf_counter()
        campaign = new_campaign(owner, {"id": version}, suggestions=True)
        opened_s = time.perf_counter() - started
        owner.settle()
        ranked_s = time.perf_counter() - started
        beside = f"open after {opened_s:.0f} s"
        yield Figure(f"A campaign of {FRAMES:,} frames, ranked", ranked_s, "s", beside)

        stop = threading.Event()
        threading.Timer(SECONDS, stop.set).start()
        with ThreadPoolExecutor(ANNOTATORS) as pool:
            worked = list(pool.map(lambda pair: _work(*pair, campaign, stop), enumerate(people)))
        waits_ms = 1000 * np.concatenate([waits for waits, _ in worked])
        rows = list(csv.DictReader(io.StringIO(owner.get(f"{campaign}/table/").text)))
        distinct = len({(row["annotator"], next(iter(row.values()))) for row in rows})
        yield slow_end(f"Next batch, with {ANNOTATORS} annotators", waits_ms, at_most=100)
        sent = sum(sent for _, sent in worked)
        faults = abs(sent - distinct) + len(rows) - distinct
        yield Figure("Answers lost or stored twice", faults, f"of {sent:,}", at_most=0)
        for name, path in (
            ("Gallery page", f"/api/versions/{version}/items/?order=sharpest"),
            ("Owner's overview", f"{campaign}/progress/"),
        ):
            yield Figure(name, 1000 * owner.get(path).elapsed.total_seconds(), "ms")


def _time_import(owner, name):
    """From the end of the upload to the published version. The first also starts the worker."""
    files, dataset = (
        folder_files(DATA / name),
        owner.make("/api/datasets/", name=name, kind="images"),
    )
    job = owner.start(
        f"/api/datasets/{dataset['id']}/import/", files={"file": ("a.zip", zipped(files))}
    )
    started = time.perf_counter()
    version = owner.succeeded(job)["version"]
    rate = len(files) / (time.perf_counter() - started)
    owner.settle()
    yield Figure(f"Import of {len(files):,} frames, {name}", rate, "a second", at_least=200)
    return version


def _work(number, client, campaign, stop):
    random, waits, sent = np.random.default_rng(number), [], 0
    while not stop.wait(random.uniform(0.5, 1.5) * PAGE_S):
        response = client.post(f"{campaign}/batch/", json={}).raise_for_status()
        waits.append(response.elapsed.total_seconds())
        answer(client, campaign, frames := response.json(), ["tool"] * (random.random() < 0.3))
        sent += len(frames)
    return waits, sent
