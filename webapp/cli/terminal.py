"""Progress and tables on a terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from inference.progress import Progress

LOG_SECONDS = 60


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that vanishes when done. In a log, where bars are noise, a line a minute."""
    if not sys.stderr.isatty():
        yield _line_a_minute()
        return
    from rich import console, progress

    with progress.Progress(
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=console.Console(stderr=True),
        transient=True,
    ) as bar:
        task = bar.add_task("Starting", total=1)
        yield lambda fraction, stage: bar.update(task, completed=fraction, description=stage)


def print_tables(tables: list[list[list[str]]]) -> None:
    from rich import box, console, table

    for heading, *rows in tables:
        printed = table.Table(*heading, box=box.SIMPLE_HEAD)
        for row in rows:
            printed.add_row(*row)
        console.Console(markup=False, width=None if sys.stdout.isatty() else 160).print(printed)


def _line_a_minute() -> Progress:
    printed = time.monotonic()

    def report(fraction: float, stage: str) -> None:
        nonlocal printed
        if time.monotonic() - printed > LOG_SECONDS:
            printed = time.monotonic()
            print(f"{fraction:4.0%} {stage}", flush=True, file=sys.stderr)

    return report
