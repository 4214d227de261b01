"""The loop that trains every task."""

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean
from typing import Any

import numpy as np
import torch

from inference.frames.images import Picture
from inference.progress import Progress
from inference.refusal import Refusal
from inference.training.distributed import Crew
from inference.training.settings import TrainingSettings
from inference.training.state import History, State

WARM_UP, DECAY = 0.02, 0.7
CHECKPOINT_SECONDS = 300
CURVE_POINTS = 200


class Watcher:
    """Follows a run. This one does nothing."""

    def advanced(self, history: History, picture: Picture | None) -> None:
        """A curve has a new point. Validations come with a picture."""

    def saved(self) -> None:
        """The checkpoint and the model file have been written."""

    def wants_pause(self) -> bool:
        return False


class Paused(Exception):
    """The checkpoint is written, and the run will go on from it."""


def rate_factor(fraction: float) -> float:
    """Rise briefly, hold, then fall in a line to nothing."""
    return min(0.05 + fraction / WARM_UP, 1, (1 - fraction) / DECAY)


def run_loop(
    state: State,
    settings: TrainingSettings,
    crew: Crew,
    save: Callable[[], None],
    watcher: Watcher,
    progress: Progress,
) -> None:
    """Train until the first budget runs out. Validating and saving are not charged to it."""
    task, history = state.task, state.history
    steps = settings.steps or (math.inf if settings.minutes else task.default_steps)
    seconds = 60 * (settings.minutes or math.inf)
    groups = [(group, group["lr"]) for each in task.optimisers for group in each.param_groups]
    crew.share_gradients(task.optimisers)

    def spent() -> float:
        return min(crew.agreed(max(history.step / steps, history.seconds / seconds)), 1)

    def draw(step: int) -> Any:
        return task.batch(np.random.default_rng([settings.seed, step, crew.rank]))

    recent: list[dict[str, float]] = []
    fraction, saved_at = spent(), time.monotonic()
    with ThreadPoolExecutor(1) as ahead:
        coming = ahead.submit(draw, history.step)
        while fraction < 1:
            started = time.monotonic()
            batch, coming = coming.result(), ahead.submit(draw, history.step + 1)
            history.waited_seconds += time.monotonic() - started
            for group, peak in groups if settings.schedule == "decay" else ():
                group["lr"] = peak * rate_factor(fraction)
            recent.append(_step(state, batch, fraction, [settings.seed, history.step, crew.rank]))
            state.average(settings.averaging)
            history.step += 1
            history.seconds += time.monotonic() - started
            before, fraction = fraction, spent()

            means = {name: fmean(losses[name] for losses in recent) for name in recent[0]}
            progress(fraction, _stage(history, fraction, means))
            if int(fraction * CURVE_POINTS) > int(before * CURVE_POINTS):
                history.losses.append({"step": history.step, **means})
                recent.clear()
                watcher.advanced(history, None)
            due = int(fraction * settings.validations + 1e-9) > history.stops
            if due:
                history.stops = int(fraction * settings.validations + 1e-9)
                _validate(state, watcher)
            pausing = fraction < 1 and watcher.wants_pause()
            if due or pausing or time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                save()
                saved_at = time.monotonic()
            if pausing:
                raise Paused


def _step(state: State, batch: Any, fraction: float, seed: list[int]) -> dict[str, float]:
    torch.manual_seed(int(np.random.SeedSequence(seed).generate_state(1)[0]))
    step, kept = (
        state.history.step,
        " The last good checkpoint is kept." * bool(state.history.stops),
    )
    try:
        losses = state.task.step(batch, fraction)
    except (RuntimeError, MemoryError) as error:
        # On a CPU, torch reports it as any other RuntimeError.
        if isinstance(error, torch.OutOfMemoryError | MemoryError) or "allocate" in str(error):
            advice = "Try a smaller batch, patch or network."
            raise Refusal(f"Training ran out of memory at step {step}. {advice}{kept}") from error
        raise
    if not all(map(math.isfinite, losses.values())):
        raise Refusal(f"Training diverged at step {step}. Try a lower learning rate.{kept}")
    return losses


@torch.no_grad()
def _validate(state: State, watcher: Watcher) -> None:
    validation, picture = state.task.validate(state.averaged) or (None, None)
    weights = state.averaged.state_dict().values()
    # Weights beyond half precision's range could not be stored.
    sound = all(each.abs().max() < 6e4 for each in weights if each.ndim > 1 and each.numel())
    if sound and math.isfinite(validation.value if validation else 0):
        state.keep_if_best(validation)
    watcher.advanced(state.history, picture)


def _stage(history: History, fraction: float, losses: dict[str, float]) -> str:
    left_s = history.seconds * (1 - fraction) / fraction
    left = f"{left_s / 60:.0f} min" if left_s > 90 else f"{left_s:.0f} s"
    figures = [f"{name} {value:.3f}" for name, value in losses.items()]
    figures += [f"validation {each.name} {each.value:.4g}" for each in history.validations[-1:]]
    return f"Step {history.step}, {left} left: {', '.join(figures)}"
