"""Frames taken from a video at an interval."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice

import av

from inference.frames.images import Picture
from inference.frames.video import Frame, Video
from inference.refusal import cut_short


def sampled(video: Video, interval_s: float, length: int = 1) -> Iterator[list[Frame]]:
    """Runs of `length` consecutive frames, one every `interval_s`. No two runs overlap."""
    run: list[Frame] = []
    due_s = None
    for frame in video.frames():
        # Half a frame early is still on time, or rounded time stamps would make it drift.
        now_s = float(frame.time_s + frame.duration_s / 2)
        if not run and (due_s is None or now_s > due_s):
            due_s = max((frame.time_s if due_s is None else due_s) + interval_s, now_s)
        elif not run:
            continue
        run.append(frame)
        if len(run) == length:
            yield run
            run = []


def glimpses(video: Video, count: int = 12) -> list[Picture]:
    """Key frames from all through it, without decoding what lies between."""
    pictures, first = [], video.container.start_time or 0
    for number in range(count):
        with suppress(av.FFmpegError):
            if number:
                video.container.seek(first + int(number / count * video.duration_s * av.time_base))
            frames = islice(video.container.decode(video.stream), 1)
            pictures += [video.still(Frame(Fraction(0), Fraction(0), frame)) for frame in frames]
    if not pictures:
        raise cut_short(video.name)
    return pictures
