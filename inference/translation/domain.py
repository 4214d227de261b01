"""One side's frames, the source's or the target's, as runs of consecutive frames."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from inference.cleansing.tags import is_kept
from inference.frames.collection import Item, open_collection
from inference.frames.images import Picture, with_short_side
from inference.frames.sampling import sampled
from inference.frames.video import is_video, opened_video
from inference.refusal import Refusal

Run = Sequence[Picture]


def open_side(data: Path, side: str, cleansed: bool = True) -> list[Item]:
    if not (data / side).is_dir():
        raise Refusal(
            f"{data} needs a folder called {side}: translation learns from source and target."
        )
    items = open_collection(data / side, videos=True)
    if not (kept := [item for item in items if not cleansed or is_kept(item.row, item.name)]):
        raise Refusal(f"Every frame in {side} is tagged or rejected, so none is left.")
    return kept


def runs_of(
    items: Sequence[Item], side: int, interval_s: float, length: int
) -> Iterator[tuple[Item, Run]]:
    """From videos at an interval, and from stills that a table's `run` column joins."""
    stills = defaultdict(list)
    for item in items:
        if is_video(item.name):
            with opened_video(item.path, item.name) as video:
                for run in sampled(video, interval_s, length):
                    yield item, [with_short_side(video.still(frame), side) for frame in run]
        else:
            stills[item.group, (length > 1 and item.row.get("run")) or item.name].append(item)
    for own in stills.values():
        yield own[0], [with_short_side(item.read(), side) for item in own[:length]]


def piece(run: Run, crop: int, length: int, random: np.random.Generator) -> list[Picture]:
    """The same random crop and flip of each frame. A still is filmed by a drifting camera."""
    top, left = (random.integers(extent - crop + 1) for extent in run[0].shape[:2])
    if len(run) >= length:
        frames = [frame[top : top + crop, left : left + crop] for frame in run[:length]]
    else:
        turn, zoom, shift = (
            random.normal(0, 0.25),
            random.normal(0, 0.003),
            random.normal(0, 0.9, 2),
        )
        frames = []
        for at in np.arange(length) - (length - 1.5):
            motion = cv2.getRotationMatrix2D(
                (left + crop / 2, top + crop / 2), at * turn, 1 + at * zoom
            )
            motion[:, 2] += at * shift - (left, top)
            moved = cv2.warpAffine(
                run[0], motion, (crop, crop), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
            )
            frames.append(np.asarray(moved, np.uint8))
    flip = random.choice([1, -1])
    return [np.ascontiguousarray(frame[:, ::flip]) for frame in frames]
