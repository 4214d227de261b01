"""Schemathesis against every operation of the API, in both modes, on rows that exist."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.figures import Figure, Figures
from inference.samples.abdomen import synthetic_abdomen
from tests.support.services import Hospital
from tests.support.site import Site
from tests.support.world import coarser, furnish

EXAMPLES = 15
HOOKS = """
import schemathesis
schemathesis.serializer.alias("application/offset+octet-stream", "application/octet-stream")
"""


def fuzz(site, folder):
    """As no superuser, who could name hosts and paths; and with no worker to obey it."""
    team = site.new_team()
    ids, root = furnish(team, coarser(synthetic_abdomen()[0])), team["root"]
    site.sql(f"UPDATE accounts_user SET is_superuser = false WHERE username = '{root.username}'")
    site.command += ["--queues", ""]
    site.crash_and_restart()
    lines = []
    for path in root.read("/api/schema/?format=json")["paths"]:
        if own := "{id}" in path and ids.get(path.split("/")[2]):
            lines += [
                "[[operations]]",
                f"include-path = {json.dumps(path)}",
                f'parameters = {{ id = "{own}" }}',
            ]
    (folder / "schemathesis.toml").write_text("\n".join(lines))
    (folder / "hooks.py").write_text(HOOKS)
    environment = os.environ | {"SCHEMATHESIS_HOOKS": "hooks"}
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{site.url}/api/schema/"),
        *("--checks", "not_a_server_error", "--max-examples", EXAMPLES, "--seed", 1),
        *("--phases", "coverage,fuzzing", "--no-shrink", "--suppress-health-check", "all"),
        *("-H", f"Authorization: {root.authorization['Authorization']}"),
        # The views that need no sign-in want only that these two agree.
        *("-H", f"Cookie: csrftoken={'a' * 32}", "-H", f"X-CSRFToken: {'a' * 32}"),
    ]
    # Deletions last, and revoking the token never, or the rest would find nothing.
    requests = 0
    for choice in (
        ["--exclude-method", "DELETE"],
        ["--include-method", "DELETE", "--exclude-path", "/api/tokens/{id}/"],
    ):
        done = subprocess.run(
            [*map(str, command), *choice],
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
        )
        requests += int(re.search(r"(\d+) generated", done.stdout)[1])
    errors = [line[:200] for line in site.log.open() if "ERROR" in line]
    name = f"Server errors on {'PostgreSQL' if site.hospital else 'SQLite'}"
    return Figure(name, len(errors), f"of {requests:,}", "\n".join(errors), at_most=0)


def run() -> Figures:
    with Hospital() as hospital:
        for environment in {}, hospital.new_site():
            with TemporaryDirectory() as folder, Site(Path(folder), **environment) as site:
                yield fuzz(site, Path(folder))
