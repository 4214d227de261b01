import json
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tests.support.site import VISCERA, Site
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def site(tmp_path_factory, in_mode):
    """Its own, since these tests kill it."""
    with Site(tmp_path_factory.mktemp("jobs"), "--queues", "import,inference", **in_mode()) as site:
        yield site


def at_work(client, job):
    eventually(lambda: client.job(job)["stage"] not in {"", "Starting"})
    return job


def kill_children(site):
    for child in site.children():
        with suppress(psutil.NoSuchProcess):
            child.kill()


@pytest.mark.embedded_only
def test_progress_arrives_live_and_the_sample_goes_through_the_real_pipeline(clinician):
    with clinician.socket("/ws/events/") as socket:
        clinician.start("/api/samples/")
        seen = []
        while not seen or (seen[-1]["kind"], seen[-1]["state"]) != ("segment", "succeeded"):
            seen += filter(None, [json.loads(socket.recv(180)).get("job")])
    assert any(0 < job["progress"] < 1 and "Outlining" in job["stage"] for job in seen)
    assert clinician.all("studies")[0]["synthetic"]
    assert clinician.all("segmentations")[0]["report"]["volumes_ml"]["liver"] == pytest.approx(
        1881, rel=0.05
    )


def test_a_job_outlives_its_worker_and_the_site_and_finishes_once(clinician, site):
    job = at_work(clinician, clinician.start("/api/samples/"))
    kill_children(site)
    eventually(site.children)
    site.crash_and_restart()
    assert clinician.finished(job)["state"] == "succeeded"
    (segmenting,) = clinician.job(job)["result"]["jobs"]
    eventually(lambda: clinician.job(segmenting)["state"] != "queued")
    site.crash_and_restart()
    assert clinician.finished(segmenting)["state"] == "succeeded"
    assert [len(clinician.all(kind)) for kind in ("studies", "series", "segmentations")] == [
        1,
        1,
        1,
    ]
    eventually(lambda: not list((site.data / "scratch").glob("*-*")))


def test_three_crashes_fail_a_job_and_cancel_and_retry_work(clinician, site):
    job = clinician.start("/api/samples/")
    eventually(lambda: kill_children(site) or clinician.job(job)["state"] == "failed")
    assert "crashed 3 times" in clinician.job(job)["error"]

    assert clinician.post(f"/api/jobs/{job}/retry/").json()["error"] == ""
    at_work(clinician, job)
    assert clinician.post(f"/api/jobs/{job}/cancel/").json()["state"] == "cancelled"
    eventually(lambda: not site.children())
    assert (clinician.job(job)["state"], clinician.all("studies")) == ("cancelled", [])
    assert clinician.post(f"/api/jobs/{job}/cancel/").status_code == 400


def test_a_separate_worker_takes_the_queues_that_the_site_does_not(clinician, site, abdomen_files):
    imported = clinician.finished(clinician.submit(abdomen_files[0].read_bytes()))
    segmentation = clinician.finished(imported["result"]["jobs"][0])["result"]["segmentation"]
    job = clinician.start(f"/api/segmentations/{segmentation}/export/", json={"format": "raw"})
    with subprocess.Popen(
        [VISCERA, "worker", "--queues", "export"], env=site.environment
    ) as worker:
        try:
            assert clinician.download(job).startswith(b"PK")
        finally:
            worker.terminate()


def test_an_attempt_that_has_lost_its_claim_commits_nothing(site):
    script = """
from webapp.accounts.models import Team
from webapp.jobs.models import Job
from webapp.jobs.work import ClaimLost, Work
job = Job.enqueue("deliver", Team.objects.create(name="claims"), "")
first, rival = Job.claim(job.pk), Job.claim(job.pk)
first.requeue()
second = Job.claim(job.pk)
for name, attempt in ("late", first), ("current", second):
    try:
        with Work(attempt, print).commit():
            Team.objects.create(name=name)
    except ClaimLost:
        pass
print(rival, *Team.objects.filter(name__in=["late", "current"]))
"""
    assert site.shell(script) == "None current\n"


def test_importing_the_handlers_leaves_the_nursery_safe_to_fork():
    script = """
import webapp.jobs.nursery
import pkgutil, psutil, torch, wgpu
from unittest.mock import Mock
from django.db import connection
from webapp.jobs.kinds import JOB_KINDS
gpu = torch.cuda.is_available = torch.cuda.device_count = torch.cuda._lazy_init = wgpu.gpu = Mock()
for kind in JOB_KINDS.values():
    pkgutil.resolve_name(kind.handler)
print(psutil.Process().num_threads(), gpu.mock_calls, connection.connection)"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1 [] None\n"
