"""Damaged files of every kind, read under a cap on memory and time. Each is read or refused."""

import multiprocessing
import random
import resource
import signal
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.figures import Figure, Figures
from tests.support.mutation import mutated, read, sound_files

TRIES, MOST_BYTES, MOST_S = 1500, 4 << 30, 20


def _try_all(name, content, results):
    warnings.simplefilter("ignore")
    outcomes, slowest = Counter(), 0
    with TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(content)
        assert read(path) == "read"
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
        for seed in range(TRIES):
            path.write_bytes(mutated(name, content, random.Random(seed)))
            started = time.process_time()
            signal.setitimer(signal.ITIMER_PROF, MOST_S)
            try:
                outcomes[read(path)] += 1
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                outcomes[f"FAULT: {type(error).__name__} in {place.name}"] += 1
            slowest = max(slowest, time.process_time() - started)
    faults = sum(count for outcome, count in outcomes.items() if "FAULT" in outcome)
    beside = f"{dict(outcomes)}; slowest {slowest:.2f} s"
    results.put(Figure(name, faults, "faults", beside, at_most=0))


def run() -> Figures:
    context = multiprocessing.get_context("spawn")
    for name, content in sound_files().items():
        child = context.Process(target=_try_all, args=(name, content, results := context.Queue()))
        child.start()
        child.join()
        crash = Figure(name, 1, "crash", f"exit code {child.exitcode}", at_most=0)
        yield crash if child.exitcode else results.get()
