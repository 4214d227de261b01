"""Schemathesis against every operation of the API, in both modes, on rows that exist."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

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
    for choice in (
        ["--exclude-method", "DELETE"],
        ["--include-method", "DELETE", "--exclude-path", "/api/tokens/{id}/"],
    ):
        subprocess.run([*map(str, command), *choice], cwd=folder, env=environment, check=False)
    print("Errors in the log:", *(line[:200] for line in site.log.open() if "ERROR" in line))


def run() -> None:
    with Hospital() as hospital:
        for environment in {}, hospital.new_site():
            with TemporaryDirectory() as folder, Site(Path(folder), **environment) as site:
                fuzz(site, Path(folder))
