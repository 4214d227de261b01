"""Logs without patient data."""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any

from webapp.core.outages import outage_in


class PrivateFormatter(logging.Formatter):
    """Says where an exception happened and its type. Its message could quote a file or a header."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def formatException(self, ei: Any) -> str:
        kind, _, frames = ei
        return "".join([*traceback.format_tb(frames), getattr(kind, "__qualname__", "")])


class JsonFormatter(PrivateFormatter):
    """One object a line, with whatever `facts` the record carries."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
            **getattr(record, "facts", {}),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line, default=str)


def log_failure(logger: logging.Logger, outcome: str, error: BaseException) -> None:
    if cause := outage_in(error):
        logger.warning("%s %s", cause, outcome)
    else:
        logger.error(outcome, exc_info=error)


def route_of(request: Any) -> str:
    """Its pattern. The URL itself may hold DICOM identifiers."""
    match = getattr(request, "resolver_match", None)
    return f"/{match.route.removesuffix('$')}" if match else "unknown"


class WithoutUrls(logging.Filter):
    """Django's own lines give the URL."""

    def filter(self, record: logging.LogRecord) -> bool:
        if not (request := getattr(record, "request", None)):
            return True
        record.msg, record.args = "%s %s failed", (request.method, route_of(request))
        return getattr(record, "status_code", 0) != 503  # An outage has its own line.
