"""Commands that run or manage the site."""

import gc
import os
import signal
import socket
import threading
from enum import StrEnum
from typing import Annotated

from typer import Argument, Context, Option

from inference.refusal import Refusal
from webapp.jobs.kinds import JOB_QUEUES

Queues = Annotated[
    str | None, Option(help="The job queues to work on, with commas; all by default")
]

TRUSTING = """
Each headset and computer must trust this site's certificate authority, once:
  1. Download {url}/viscera.crt, past the browser's warning.
     (It is also the file {certificates.authority}.)
  2. Install it as a trusted root. On HoloLens 2: Settings, Update & Security, Certificates.
  3. Check that its thumbprint is {certificates.fingerprint}
Then open {url}/join on the headset.
"""


class RoleName(StrEnum):
    CLINICIAN = "clinician"
    ANNOTATOR = "annotator"
    ADMIN = "admin"


def serve(
    port: Annotated[int, Option(min=1, max=65535)] = 8000,
    host: Annotated[
        str | None, Option(help="The address to listen on; loopback by default")
    ] = None,
    lan: Annotated[
        bool, Option("--lan", help="Serve HTTPS on the local network, for headsets")
    ] = False,
    queues: Queues = None,
) -> None:
    """Run the site, with its workers."""
    host = host or ("0.0.0.0" if lan else "127.0.0.1")
    try:
        listener = socket.create_server((host, port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise Refusal(f"Cannot listen on {host}:{port}: {cause}. Try another --port.") from error
    # asyncio does this only for sockets of its own making. Connections inherit it.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    from webapp.lan import ensure_certificates, own_names

    addresses, names = own_names(host)
    address = addresses[0] if host == "0.0.0.0" else host
    if not os.environ.get("DATABASE_URL"):
        os.environ.setdefault("VISCERA_URL", f"{'https' if lan else 'http'}://{address}:{port}")
    if lan or host == "0.0.0.0":
        os.environ.setdefault("VISCERA_HOSTS", ",".join([*addresses, *names]))
    open_site()
    gc.disable()  # Until the server has imported all that it needs, which is no garbage.
    from django.conf import settings
    from django.db import connection
    from filelock import Timeout

    from webapp.accounts.links import setup_link
    from webapp.accounts.models import User
    from webapp.server import Server

    url, site_file = settings.SITE_URL, None
    lines = [f"Viscera is running at {url}/ with its data in {settings.DATA}"]
    if lan:
        certificates = ensure_certificates(settings.DATA / "tls", addresses, names)
        site_file = certificates.site
        lines.append(TRUSTING.format(url=url, certificates=certificates))
    if not User.objects.exists():
        lines.append(f"Create the first user with this one-time link:\n\n    {setup_link()}\n")
    server = Server(_queues(queues), lambda: print(*lines, sep="\n", flush=True), site_file)
    if settings.HOSPITAL:
        connection.close()
    else:
        try:
            server.duty.acquire(timeout=2)
        except Timeout as error:
            raise Refusal(f"Another Viscera is already serving {settings.DATA}.") from error
    settings.LAST_URL.write_text(url)
    server.run([listener])


def worker(
    queues: Queues = None,
    gpu: Annotated[
        int | None, Option(min=0, help="Which CUDA GPU to use; run one worker each")
    ] = None,
) -> None:
    """Run jobs in a process of their own: beside the site, or in hospital mode on any host."""
    if gpu is not None:
        os.environ["CUDA_VISIBLE_DEVICES"] = str(gpu)
    open_site()
    from webapp.jobs.worker import working

    stopped = threading.Event()
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: stopped.set())
    with working(names := _queues(queues)):
        print(f"Working on: {', '.join(names)}", flush=True)
        stopped.wait()


def add_user(
    name: Annotated[str, Argument()],
    team: Annotated[str, Option(help="Made if it is new")],
    role: Annotated[list[RoleName], Option(help="Repeat it for several roles")],
    superuser: Annotated[bool, Option(help="May set paths and hosts, and manage users")] = False,
) -> None:
    """Create a user, or add roles to one. The last line printed is an API token."""
    open_site()
    from django.core.exceptions import ValidationError
    from django.db import transaction

    from webapp.accounts.links import password_link
    from webapp.accounts.models import ApiToken, Role, Team, User

    with transaction.atomic():
        user, new = User.objects.get_or_create(username=name)
        if new:
            user.set_unusable_password()
        if superuser:
            user.is_staff = user.is_superuser = True
        group = Team.objects.get_or_create(name=team.strip())[0]
        try:
            user.full_clean()
            group.full_clean()
        except ValidationError as error:
            raise Refusal(" ".join(error.messages)) from error
        user.save()
        user.join(group, [Role(each) for each in role])
        token = ApiToken.issue(user)
    print(f"{name} can choose a password, once and within three days, at:\n{password_link(user)}")
    print(f"API token:\n{token}")


def manage(context: Context) -> None:
    """Run one of Django's commands."""
    run_django_command(context.args)


def run_django_command(arguments: list[str]) -> None:
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    execute_from_command_line(["viscera manage", *arguments])


def open_site() -> None:
    """Set Django up, and bring the database up to date."""
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    django.setup()
    from webapp.operation.upgrading import bring_up_to_date

    bring_up_to_date()


def _queues(names: str | None) -> list[str]:
    chosen = [*JOB_QUEUES] if names is None else [n for n in names.split(",") if n]
    if unknown := set(chosen) - set(JOB_QUEUES):
        raise Refusal(f"There is no queue {unknown.pop()}. There are: {', '.join(JOB_QUEUES)}.")
    return chosen
