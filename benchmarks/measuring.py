"""Clocks and memory."""

import subprocess
import time
from collections.abc import Callable, Sequence
from functools import partial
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


def once(action: Callable[[], object]) -> float:
    return seconds(action, repeats=1, warm_up=False)


def command_seconds(*command: object, repeats: int = 1) -> float:
    """From its start to its exit. A command that is repeated is warmed up first."""
    run = partial(subprocess.run, list(map(str, command)), stdout=subprocess.DEVNULL, check=True)
    return seconds(run, repeats, warm_up=repeats > 1)


def on_a_gpu(value: float) -> float | None:
    """A figure whose target is for a GPU counts only if there is one."""
    import torch

    return value if torch.cuda.is_available() else None


class Stopwatch:
    def __init__(self) -> None:
        self.started = time.perf_counter()

    def lap(self, name: str = "") -> tuple[str, float]:
        """The seconds since the last lap, under that name."""
        before, self.started = self.started, time.perf_counter()
        return name, self.started - before


def seconds_and_peak_bytes(command: Sequence[object]) -> tuple[float, int]:
    """Of a whole process. GNU time starts it, as a child of this one would inherit its peak."""
    started = time.perf_counter()
    timed = ["time", "--format", "%M", *map(str, command)]
    done = subprocess.run(timed, capture_output=True, text=True, check=True)
    return time.perf_counter() - started, 1024 * int(done.stderr.split()[-1])
