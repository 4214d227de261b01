"""Videos and pictures of a scanner's screen. They have no calibration and name no patient."""

from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.frames.images import Picture, read_image, resized
from inference.frames.video import Video, opened_video
from inference.sources import Source
from inference.ultrasound.clip import Clip, check_extent

MOST_SATURATION = 60
"""Of 255. A scanner's usual tints stay below it, and tissue seen by an endoscope is far above."""


def as_rgb(values: NDArray[np.uint8]) -> Picture:
    rgb = cv2.cvtColor(values, cv2.COLOR_GRAY2RGB) if values.ndim == 2 else values
    return np.ascontiguousarray(rgb, np.uint8)


def read_still(source: Source) -> Clip:
    picture = read_image(source.path, source.name)
    size = picture.shape[1], picture.shape[0]
    return Clip(source.name, size, lambda: iter([(0.0, picture)]), 1, sources=[source])


def read_video(source: Source) -> Clip:
    with opened_video(source.path, source.name) as video:
        height, width, _ = video.still(next(video.frames())).shape
        count = video.stream.frames or max(round(video.duration_s * video.rate), 1)

    def frames() -> Iterator[tuple[float, Picture]]:
        with opened_video(source.path, source.name) as video:
            yield from timed_pictures(video, (width, height))

    return Clip(source.name, (width, height), frames, count, sources=[source])


def timed_pictures(video: Video, size: tuple[int, int]) -> Iterator[tuple[float, Picture]]:
    start_s = None
    for count, frame in enumerate(video.frames(), start=1):
        check_extent(video.name, size, count)
        start_s = frame.time_s if start_s is None else start_s
        yield float(frame.time_s - start_s), resized(frame.picture, *size)


def is_mostly_grey(clip: Clip) -> bool:
    """Judged on the first frame that shows anything."""
    for _, picture in islice(clip.frames(), 100):
        _, saturation, value = cv2.split(cv2.cvtColor(picture, cv2.COLOR_RGB2HSV))
        if (lit := value > 30).mean() > 0.02:
            return bool(np.median(saturation[lit]) < MOST_SATURATION)
    return False
