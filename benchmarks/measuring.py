"""Clocks and memory."""

import subprocess
import time
from collections.abc import Callable, Sequence
from statistics import median


def seconds(action: Callable[[], object], repeats: int = 3, warm_up: bool = True) -> float:
    """The median by the wall clock."""
    if warm_up:
        action()
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return median(times)


def seconds_and_peak_bytes(command: Sequence[object]) -> tuple[float, int]:
    """Of a whole process. GNU time starts it, as a child of this one would inherit its peak."""
    started = time.perf_counter()
    timed = ["time", "--format", "%M", *map(str, command)]
    done = subprocess.run(timed, capture_output=True, text=True, check=True)
    return time.perf_counter() - started, 1024 * int(done.stderr.split()[-1])
