"""Tell apart the passes that share one series: contrast phases, echoes, and plain copies."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import TypeVar

import numpy as np

from inference.volumes.dicom.frames import Frame
from inference.volumes.dicom.pixels import decode, encoded_frames
from inference.volumes.geometry import Vector
from inference.volumes.stacking import ROUNDING_MM

PAUSE_S = 6
"""A longer silence between slices starts another pass."""

Item = TypeVar("Item")


def grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


class Column:
    """Parallel frames, in order along their normal."""

    def __init__(self, frames: Sequence[Frame], normal: Vector | None = None) -> None:
        if normal is None:
            normal = np.cross(*frames[0].steps)
            normal /= np.linalg.norm(normal)
        heights = np.array([frame.origin for frame in frames]) @ normal
        order = np.argsort(heights, kind="stable")
        self.normal, self.heights = normal, heights[order]
        self.frames = [frames[index] for index in order]

    def levels(self) -> list[list[Frame]]:
        """The frames at each position."""
        starts = (np.flatnonzero(np.diff(self.heights) > ROUNDING_MM / 2) + 1).tolist()
        return [self.frames[a:b] for a, b in zip([0, *starts], [*starts, None], strict=True)]

    @property
    def repeats(self) -> int:
        return max(map(len, self.levels()))

    @property
    def even(self) -> bool:
        return self.repeats == 1 and np.ptp(np.diff(self.heights)) <= 2 * ROUNDING_MM

    def overlaps(self, other: "Column") -> bool:
        shared = min(self.heights[-1], other.heights[-1]) - max(self.heights[0], other.heights[0])
        return bool(shared > -ROUNDING_MM)


def split_passes(frames: Sequence[Frame]) -> list[Column] | None:
    """One column per pass, earliest first, or None if the headers cannot tell them apart."""
    passes = _split(Column(list(_without_copies(Column(frames).levels()))))
    if passes and len(passes) > 1:
        passes.sort(key=lambda each: min(frame.order for frame in each.frames))
    return passes


def _without_copies(levels: list[list[Frame]]) -> Iterator[Frame]:
    """Judged by the pixels: copies get new UIDs, and careless anonymisers reuse old ones."""
    encoded = lru_cache(maxsize=4)(encoded_frames)

    def is_copy(frame: Frame, of: Frame) -> bool:
        if (frame.acquired_s, frame.acquisition()) != (of.acquired_s, of.acquisition()):
            return False
        ours, theirs = ((each.instance, encoded(each.instance)[each.index]) for each in (frame, of))
        return bytes(ours[1]) == bytes(theirs[1]) or np.array_equal(decode(*ours), decode(*theirs))

    for level in levels:
        kept: list[Frame] = []
        for frame in level:
            if not any(is_copy(frame, other) for other in kept):
                kept.append(frame)
        yield from kept


def _split(column: Column) -> list[Column] | None:
    # MR interleaves breath-holds into one even stack; CT never does.
    if len(column.frames) < 2 or (column.frames[0].instance.modality != "CT" and column.even):
        return [column]
    for groups in _groupings(column):
        if len(groups) < 2 or min(map(len, groups)) < 2:
            continue
        parts = [Column(group, column.normal) for group in groups]
        if any(first.overlaps(second) for first, second in combinations(parts, 2)):
            passes = [_split(part) for part in parts]
            return [each for part in passes for each in part or []] if all(passes) else None
    return [column] if column.repeats == 1 else None


def _groupings(column: Column) -> Iterator[list[list[Frame]]]:
    """Ways to divide the frames, the most trustworthy first."""
    values = {frame: frame.acquisition() for frame in column.frames}
    for which in range(len(values[column.frames[0]])):
        groups = grouped(column.frames, lambda frame, at=which: values[frame][at])  # type: ignore[misc]
        # Step-and-shoot scanners number every few slices as a new acquisition.
        if len(groups) <= max(column.repeats, 6):
            yield groups
    orders = {frame: frame.order for frame in column.frames}
    in_order = sorted(column.frames, key=orders.__getitem__)
    pauses = np.cumsum(np.diff([orders[frame][0] for frame in in_order], prepend=0) > PAUSE_S)
    yield grouped(in_order, dict(zip(in_order, pauses, strict=True)).__getitem__)

    levels = column.levels()
    if column.repeats == 1 or len(set(orders.values())) < len(orders):
        return
    # Last, by slice numbers alone: either each pass is numbered through, or each position is.
    level_of = {frame: number for number, level in enumerate(levels) for frame in level}
    runs: list[dict[int, Frame]] = [{}]
    for frame in in_order:
        if level_of[frame] in runs[-1]:
            runs.append({})
        runs[-1][level_of[frame]] = frame
    if len(runs) == column.repeats:
        yield [list(run.values()) for run in runs]
    elif all(len(level) == column.repeats for level in levels):
        ranked = [sorted(level, key=orders.__getitem__) for level in levels]
        yield [list(frames) for frames in zip(*ranked, strict=True)]
