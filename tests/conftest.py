import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")
pytest_plugins = [f"tests.support.{name}" for name in ("mail", "services", "site")]

# Before Django's settings load, so that no test can touch a checkout's own data.
os.environ["VISCERA_DATA"] = tempfile.mkdtemp(prefix="viscera-tests-")
# Tests run side by side, and threads that spin while they wait would starve the others.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"


def pytest_configure():
    import django

    django.setup()


def pytest_unconfigure():
    shutil.rmtree(os.environ["VISCERA_DATA"], ignore_errors=True)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Nothing may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("VISCERA_TEST_DATA")):
        pytest.skip("needs real scans: set VISCERA_TEST_DATA (see docs/development.md)")
    return Path(folder).absolute()


@pytest.fixture(scope="session")
def abdomen():
    """The synthetic CT and its true labels."""
    from inference.samples.abdomen import synthetic_abdomen

    return synthetic_abdomen()


@pytest.fixture(scope="session")
def small_abdomen(abdomen):
    """The same at 2.5×2.5×4 mm, for tests that are not about accuracy."""
    from tests.support.world import coarser

    return list(map(coarser, abdomen))


@pytest.fixture(scope="session")
def segmenter():
    from inference.models.file import load_model
    from inference.segmentation.segmenter import Segmenter

    return Segmenter(load_model("liver"))


@pytest.fixture(scope="session")
def sample_frames(tmp_path_factory):
    """Sixty drawn frames of three "videos", with their true tags in truth.csv."""
    from inference.progress import silent
    from inference.samples.endoscopy import write_frames

    write_frames(folder := tmp_path_factory.mktemp("frames"), 60, silent)
    return folder


@pytest.fixture(scope="session")
def colonography(real_data, tmp_path_factory):
    """A real CT colonography, as NIfTI."""
    from tests.support.colonography import unpacked_colonography

    return unpacked_colonography(real_data, "colon_prone", tmp_path_factory.mktemp("colon"))


@pytest.fixture(scope="session")
def abdomen_files(small_abdomen, tmp_path_factory):
    """The small abdomen and its labels, as NIfTI files."""
    from inference.volumes.formats.nifti import write_nifti

    paths = [tmp_path_factory.mktemp("nifti") / name for name in ("ct.nii.gz", "labels.nii.gz")]
    for grid, path in zip(small_abdomen, paths, strict=True):
        write_nifti(grid, path)
    return paths
