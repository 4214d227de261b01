"""Logs without patient data."""

import logging
import traceback
from typing import Any


class PrivateFormatter(logging.Formatter):
    """Says where an exception happened and its type. Its message could quote a file or a header."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def formatException(self, ei: Any) -> str:
        kind, _, frames = ei
        return "".join([*traceback.format_tb(frames), getattr(kind, "__qualname__", "")])
