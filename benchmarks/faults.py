"""200 scans into a department in hospital mode, while its parts are killed and its disk is filled.

It mounts a small disk to fill, which needs root.
"""

import subprocess
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psycopg

from benchmarks.figures import Figure, Figures
from benchmarks.scans import distinct_scans
from tests.support.services import Hospital
from tests.support.site import VISCERA, Site, eventually

SCANS, SEND_EVERY_S, BROKEN_FOR_S, CALM_S = 200, 1, 8, 8
WORKERS = ["import,inference", "import,inference"]


@contextmanager
def small_disk():
    with TemporaryDirectory() as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1g", "tmpfs", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


class Workers:
    def __init__(self, site, disk):
        self.site, self.disk = site, disk

    def start(self):
        with self.site.log.open("a") as log:
            self.processes = [
                subprocess.Popen(
                    [VISCERA, "worker", "--queues", queues],
                    env=self.site.environment | {"VISCERA_DATA": str(self.disk / f"worker{at}")},
                    stdout=log,
                    stderr=log,
                )
                for at, queues in enumerate(WORKERS)
            ]

    def kill(self):
        for process in self.processes:
            process.kill()
            process.wait()


def send_scans(clinician, acknowledged, refusals):
    """Each is sent again until the site says that it has it."""
    for number, content in enumerate(distinct_scans(SCANS)):
        while len(acknowledged) == number:
            try:
                answer = clinician.post("/api/scans/", files={"file": ("scan.nii.gz", content)})
                if answer.status_code == 202:
                    acknowledged.append(answer.json()["job"])
                else:
                    refusals[f"{answer.status_code} {answer.text[:60]}"] += 1
            except httpx.TransportError:
                refusals["no answer"] += 1
            time.sleep(SEND_EVERY_S)


def fill(disk):
    with suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
        while True:
            ballast.write(bytes(1 << 16))


def succeeded(site):
    with suppress(psycopg.OperationalError):
        return site.sql("SELECT count(*) FROM jobs_job WHERE state = 'succeeded'")[0][0]
    return 0


def outcome(clinician, job_id):
    if (job := clinician.finished(job_id))["state"] != "succeeded":
        return job["error"]
    study = clinician.read(f"/api/studies/{job['result']['studies'][0]}/")
    errors = [each["error"] for each in study["jobs"] if each["error"]]
    results = sum(len(series["segmentations"]) for series in study["series"])
    return f"{results} result" + "".join(f"; {error}" for error in errors)


def run() -> Figures:
    with ExitStack() as stack:
        hospital, disk = stack.enter_context(Hospital()), stack.enter_context(small_disk())
        folder = Path(stack.enter_context(TemporaryDirectory()))
        places = {"VISCERA_FILES": str(disk / "files"), "VISCERA_DATA": str(disk / "web")}
        site = stack.enter_context(Site(folder, "--queues", "", **hospital.new_site() | places))
        clinician, workers = site.new_team()["clinician"], Workers(site, disk)
        workers.start()
        stack.callback(workers.kill)
        faults = {
            "Workers killed": (workers.kill, workers.start),
            "Web process killed": (lambda: site.process.kill(), site.start),
            "Redis killed": (hospital.redis.kill, lambda: hospital.redis.start().wait()),
            "PostgreSQL crashed": (
                hospital.postgresql.kill,
                lambda: hospital.postgresql.start().wait(),
            ),
            "Disk filled": (lambda: fill(disk), (disk / "ballast").unlink),
        }
        acknowledged, refusals = [], Counter()
        sender = threading.Thread(
            target=send_scans, args=(clinician, acknowledged, refusals), daemon=True
        )
        sender.start()
        eventually(lambda: succeeded(site) > 4)
        while len(acknowledged) < SCANS - 10:
            for name, (do_harm, mend) in faults.items():
                if len(acknowledged) >= SCANS - 10:
                    break
                do_harm()
                time.sleep(BROKEN_FOR_S)
                mend()
                mended_at, before = time.perf_counter(), succeeded(site)
                eventually(lambda before=before: succeeded(site) > before)
                resumed_s = time.perf_counter() - mended_at
                yield Figure(f"{name}: from recovery until a job ends", resumed_s, "s", at_most=15)
                time.sleep(CALM_S)
        sender.join()
        active = "SELECT count(*) FROM jobs_job WHERE state IN ('queued', 'running')"
        eventually(lambda: not site.sql(active)[0][0], 1800)
        yield Figure("Tries that were not taken", refusals.total(), beside=str(dict(refusals)))
        outcomes = Counter(outcome(clinician, job) for job in acknowledged)
        name, beside = "Acknowledged uploads with exactly one result", str(dict(outcomes))
        yield Figure(name, outcomes["1 result"], beside=beside, at_least=SCANS)
        yield Figure("Studies", clinician.read("/api/studies/")["count"], at_most=SCANS)
