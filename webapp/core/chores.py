"""Background threads that repeat small tasks, and stop when told."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from django.db import close_old_connections

logger = logging.getLogger(__name__)


@contextmanager
def repeating(chores: Mapping[Callable[[], object], float]) -> Iterator[None]:
    """Run each chore, resting its seconds in between, until the block ends."""
    stopped = threading.Event()

    def repeat(chore: Callable[[], object], rest_s: float) -> None:
        while not stopped.is_set():
            try:
                chore()
            except Exception:
                logger.exception("A background chore failed and will run again")
                close_old_connections()
            stopped.wait(rest_s)

    # A thread each, so that a hung network share holds up nothing else.
    for chore in chores.items():
        threading.Thread(target=repeat, args=chore, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
