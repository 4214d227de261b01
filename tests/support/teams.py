"""A migrated database with many teams. Sites begin as copies, since migrating takes seconds."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

PASSWORD = "a long enough phrase"
TEAMS = 150
ROLES = {role: [role] for role in ("clinician", "annotator", "admin")}
ROLES |= {"root": [*ROLES], "colleague": ["annotator"]}
SCRIPT = f"""
import django
django.setup()
from django.contrib.auth.hashers import make_password
from django.core.management import call_command
from webapp.accounts.models import *
call_command("migrate", verbosity=0, skip_checks=True)
password, roles = make_password({PASSWORD!r}), {ROLES!r}
teams = Team.objects.bulk_create(Team(name=f"team{{n}}") for n in range({TEAMS}))
places = [(f"{{who}}{{n}}", who, team) for n, team in enumerate(teams) for who in roles]
users = User.objects.bulk_create(
    User(username=name, password=password, is_superuser=who == "root") for name, who, _ in places
)
Membership.objects.bulk_create(
    Membership(user=user, team=team, role=role)
    for user, (_, who, team) in zip(users, places) for role in roles[who]
)
ApiToken.objects.bulk_create(ApiToken(user=u, digest=digest_of(f"of-{{u}}")) for u in users)
"""


def teams():
    """Each one's id, and its people's names and tokens."""
    return [(n + 1, {who: (f"{who}{n}", f"of-{who}{n}") for who in ROLES}) for n in range(TEAMS)]


def make_teams(environment):
    own = {"DJANGO_SETTINGS_MODULE": "webapp.settings", **environment}
    subprocess.run([sys.executable, "-c", SCRIPT], env=os.environ | own, check=True)


@cache
def _template():
    atexit.register(shutil.rmtree, folder := tempfile.mkdtemp(prefix="viscera-template-"))
    make_teams({"VISCERA_DATA": folder})
    return Path(folder)


def copy_of_template(data):
    data.mkdir(mode=0o700)
    for path in _template().glob("viscera.sqlite3*"):
        shutil.copy(path, data)
