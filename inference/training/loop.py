"""The loop that trains every task."""

import math
import time
from collections import deque
from collections.abc import Callable
from statistics import fmean

import numpy as np

from inference.progress import Progress
from inference.refusal import Refusal
from inference.training.settings import TrainingSettings
from inference.training.task import Task

DEFAULT_STEPS = 5000
WARM_UP, DECAY = 0.02, 0.7
CHECKPOINT_SECONDS = 300


def rate_factor(fraction: float) -> float:
    """Rise briefly, hold, then fall in a line to nothing."""
    return min(0.05 + fraction / WARM_UP, 1, (1 - fraction) / DECAY)


def run_loop(
    task: Task,
    settings: TrainingSettings,
    checkpoint: Callable[[int, float], None],
    progress: Progress,
) -> None:
    """Train until the first budget runs out.

    `checkpoint` gets the steps and minutes spent, every few minutes and at the end.
    """
    steps = settings.steps or (math.inf if settings.minutes else DEFAULT_STEPS)
    seconds = 60 * (settings.minutes or math.inf)
    groups = [(group, group["lr"]) for each in task.optimisers for group in each.param_groups]
    recent: deque[dict[str, float]] = deque(maxlen=100)
    started = saved = time.monotonic()
    step = 0
    while (fraction := max(step / steps, (time.monotonic() - started) / seconds)) < 1:
        for group, peak_rate in groups:
            group["lr"] = peak_rate * rate_factor(fraction)
        recent.append(task.step(np.random.default_rng([settings.seed, step]), fraction))
        if not all(map(math.isfinite, recent[-1].values())):
            raise Refusal(f"Training diverged at step {step}. Try a lower learning rate.")
        step += 1
        means = (f"{name} {fmean(losses[name] for losses in recent):.3f}" for name in recent[0])
        progress(fraction, f"Step {step}: {', '.join(means)}")
        if time.monotonic() - saved > CHECKPOINT_SECONDS:
            saved = time.monotonic()
            checkpoint(step, (saved - started) / 60)
    checkpoint(step, (time.monotonic() - started) / 60)
