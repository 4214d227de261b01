"""A 512×512×500 DICOM series on a running site, from finished upload to result."""

import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from pydicom import uid

from benchmarks.reading import write_series
from benchmarks.scans import long_scan
from tests.support.site import Site


def run() -> None:
    with TemporaryDirectory() as folder, Site(Path(folder)) as site:
        (series := Path(folder) / "series").mkdir()
        write_series(long_scan(500), uid.ExplicitVRLittleEndian, series)
        archive = Path(shutil.make_archive(str(series), "zip", series))
        clinician = site.new_team()["clinician"]
        job = clinician.submit(archive.read_bytes())
        started = time.perf_counter()
        imported = clinician.finished(job)
        viewable_s = time.perf_counter() - started
        assert clinician.finished(imported["result"]["jobs"][0])["state"] == "succeeded"
        result_s = time.perf_counter() - started
    print(f"Viewable after {viewable_s:.1f} s, measured after {result_s:.1f} s (target: under 60)")
