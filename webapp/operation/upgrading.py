"""What happens before a site or a command touches the database."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connection
from filelock import FileLock

from inference.refusal import Refusal
from webapp.core.outages import outage_in
from webapp.operation.backups import back_up_database
from webapp.operation.databases import migrator
from webapp.operation.identity import check_files_are_ours

UPGRADE_LOCK = 0x56495355


def bring_up_to_date() -> None:
    try:
        with _alone():
            if _is_behind(DEFAULT_DB_ALIAS):
                if migrator(DEFAULT_DB_ALIAS).loader.applied_migrations:
                    kept = back_up_database("upgrade")
                    print(f"Upgrading. The database as it was is in {kept}", file=sys.stderr)
                migrate(DEFAULT_DB_ALIAS)
            check_files_are_ours()
    except Exception as error:
        if cause := outage_in(error):
            raise Refusal(f"{cause} Check that it is running, and this site's settings.") from error
        raise


def migrate(alias: str) -> None:
    if _is_behind(alias):
        call_command("migrate", database=alias, verbosity=0, skip_checks=True)


def _is_behind(alias: str) -> bool:
    executor = migrator(alias)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


@contextmanager
def _alone() -> Iterator[None]:
    """Hosts that start together take turns."""
    if not settings.HOSPITAL:
        with FileLock(settings.DATA / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [UPGRADE_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [UPGRADE_LOCK])
