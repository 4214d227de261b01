"""Telling a service that is down from a fault of Viscera's own."""

import errno

from django.db import InterfaceError, OperationalError

DISK_FULL = "The server's disk is full."


class Outage(Exception):
    """Something that the site stands on is down. The message says what."""


def outage_in(error: BaseException | None) -> str:
    """What is down, if that is why `error` was raised. Libraries wrap the errors that they meet."""
    while error is not None:
        if isinstance(error, Outage):
            return str(error)
        if isinstance(error, OSError) and error.errno in {errno.ENOSPC, errno.EDQUOT}:
            return DISK_FULL
        if isinstance(error, OperationalError | InterfaceError):
            code = getattr(error.__cause__, "sqlite_errorname", None)
            if code is None or code.startswith(("SQLITE_BUSY", "SQLITE_IOERR", "SQLITE_CANTOPEN")):
                return "The database cannot be reached."
            return DISK_FULL if code == "SQLITE_FULL" else ""
        error = error.__cause__ or error.__context__
    return ""
