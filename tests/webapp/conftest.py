import sys
from subprocess import CompletedProcess

import pytest

from webapp.cli.main import main


@pytest.fixture(scope="module", params=["embedded", "hospital"])
def mode(request):
    """SQLite and a folder; or PostgreSQL, Redis and S3."""
    return request.param


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    """Runs `viscera` in `tmp_path`, and in this process, which has imported its libraries."""

    def run(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["viscera", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return CompletedProcess(arguments, ended.value.code, *capfd.readouterr())

    return run


def pytest_collection_modifyitems(items):
    items[:] = [
        item
        for item in items
        if not (
            item.get_closest_marker("embedded_only") and "hospital" in item.name.partition("[")[2]
        )
    ]
