"""Background threads that repeat small tasks, and stop when told."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from django.db import close_old_connections

from webapp.core.logs import log_failure

logger = logging.getLogger(__name__)
on_duty = threading.Event()
"""Set in the one web process that does the chores for its data folder."""


@contextmanager
def repeating(chores: Mapping[Callable[[], object], float]) -> Iterator[None]:
    """Run each chore, resting its seconds in between, until the block ends."""
    stopped = threading.Event()

    def repeat(chore: Callable[[], object], rest_s: float) -> None:
        while not stopped.is_set():
            try:
                chore()
            except Exception as error:
                log_failure(logger, f"The chore {chore.__name__} will run again", error)
            close_old_connections()
            stopped.wait(rest_s)

    # A thread each, so that a hung network share holds up nothing else.
    for chore in chores.items():
        threading.Thread(target=repeat, args=chore, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
