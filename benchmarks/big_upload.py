"""The server's memory during a 5 GB upload that is broken off and resumed."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psutil

from benchmarks.figures import Figure, Figures
from tests.support.services import Hospital
from tests.support.site import Site

BLOCK, BLOCKS, BLOCKS_A_REQUEST = 1_000_000, 5000, 1000
"""Far larger requests than the browser makes."""

CONTENT = os.urandom(BLOCK)
TUS = {"Tus-Resumable": "1.0.0", "Content-Type": "application/offset+octet-stream"}


def blocks(count, breaks):
    yield from [CONTENT] * (count // 2 if breaks else count)
    if breaks:
        raise httpx.WriteError("The cable was pulled.")


def upload(client):
    url = client.post(
        "/api/uploads/", headers=TUS | {"Upload-Length": str(BLOCK * BLOCKS)}
    ).headers["Location"]
    requests = 0
    while (offset := int(client.head(url).headers["Upload-Offset"])) < BLOCK * BLOCKS:
        requests += 1
        headers = TUS | {
            "Upload-Offset": str(offset),
            "Content-Length": str(BLOCK * BLOCKS_A_REQUEST),
        }
        with suppress(httpx.WriteError):
            client.patch(
                url, content=blocks(BLOCKS_A_REQUEST, requests == 3), headers=headers
            ).raise_for_status()


def measure(mode, site):
    client, server = site.new_team()["clinician"], psutil.Process(site.process.pid)
    client.read("/api/me/")
    before = peak = server.memory_info().rss
    (sender := threading.Thread(target=upload, args=[client])).start()
    started = time.perf_counter()
    while sender.is_alive():
        peak = max(peak, server.memory_info().rss)
        time.sleep(0.01)
    seconds = time.perf_counter() - started
    assert site.sql("SELECT received FROM uploads_upload") == [(BLOCK * BLOCKS,)]
    grown = (peak - before) / 1e6
    return Figure(f"{mode}: the server grows", grown, "MB", f"in {seconds:.0f} s", at_most=200)


def run() -> Figures:
    with Hospital() as hospital:
        for mode, environment in ("To a folder", {}), ("To S3", hospital.new_site()):
            with (
                TemporaryDirectory() as folder,
                Site(Path(folder), "--queues", "", **environment) as site,
            ):
                yield measure(mode, site)
