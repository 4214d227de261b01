"""Each process's memory over an hour of streaming, during which 100 scans come in."""

import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import numpy as np
import psutil

from inference.samples.abdomen import synthetic_abdomen
from inference.volumes.formats.nifti import write_nifti
from tests.support.bead import bead_session
from tests.support.guest import Guest
from tests.support.site import Site
from tests.support.world import coarser

HOUR_S, SCANS, POSES_A_SECOND = 3600, 100, 8


def send_scans(clinician, folder):
    scan, started = coarser(synthetic_abdomen()[0]), time.monotonic()
    for number in range(SCANS):
        scan.voxels[0, 0, 0] = -800 - number
        write_nifti(scan, path := folder / "scan.nii.gz")
        clinician.submit(path.read_bytes(), path.name)
        time.sleep(max(0, started + (number + 1) * HOUR_S / SCANS - time.monotonic()))


def look(guest, poses):
    for number in poses:
        guest.pose(number % (1 << 16), 320)
        time.sleep(1 / POSES_A_SECOND)
        guest.frame()


def run() -> None:
    with (
        TemporaryDirectory() as folder,
        Site(Path(folder), "--queues", "import,inference,live") as site,
    ):
        clinician = site.new_team()["clinician"]
        guest = Guest(clinician, bead_session(clinician))
        guest.say("use-socket")
        names = "Web", "Import", "Inference", "Live"
        processes = [
            psutil.Process(site.process.pid),
            *sorted(site.children(), key=lambda child: child.pid),
        ]
        (sender := Thread(target=send_scans, args=(clinician, Path(folder)))).start()
        samples, frames, started = defaultdict(list), 0, time.monotonic()
        while sender.is_alive():
            look(guest, range(frames, frames := frames + 20))
            for name, process in zip(names, processes, strict=True):
                samples[name, int(6 * (time.monotonic() - started) // HOUR_S)].append(
                    process.memory_info().rss
                )
        clinician.settle()
        jobs = clinician.read("/api/jobs/")["count"]
        print(f"{frames:,} frames and {jobs} jobs. Median MB in each ten minutes:")
        for name in names:
            print(f"{name:10}", *(f"{np.median(samples[name, at]) / 1e6:5.0f}" for at in range(6)))
