"""Reading video, one frame at a time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
from av.container import InputContainer

from inference.frames.images import Picture, check_pixels, resized
from inference.refusal import Refusal, cut_short

VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".mts"}
VIDEO_SUFFIXES |= {".m2ts", ".ts", ".wmv", ".mxf", ".m3u8", ".m3u", ".ffconcat"}
CONTAINERS = "mov,matroska,avi,mpeg,mpegts,asf,mxf"
"""None of these can name another file or a URL, as a playlist does."""

MISSING_S = 0.5


def is_video(name: str) -> bool:
    return Path(name).suffix.lower() in VIDEO_SUFFIXES


@dataclass(frozen=True, eq=False)
class Frame:
    time_s: Fraction
    duration_s: Fraction
    decoded: av.VideoFrame

    @property
    def picture(self) -> Picture:
        """Worked out on demand, since most frames of a sampled video are never looked at."""
        picture = self.decoded.to_ndarray(format="rgb24")
        return np.ascontiguousarray(np.rot90(picture, round(self.decoded.rotation / 90)), np.uint8)


class Video:
    def __init__(self, container: InputContainer, name: str) -> None:
        if not container.streams.video or container.streams.video[0].codec_context is None:
            raise Refusal(f"{name} holds no video that can be decoded.")
        self.container, self.name, self.stream = container, name, container.streams.video[0]
        check_pixels(name, self.stream.width, self.stream.height)
        self.stream.thread_type = "AUTO"
        self.rate = Fraction(self.stream.guessed_rate or self.stream.average_rate or 25)
        self.duration_s = (container.duration or 0) / av.time_base

    def share_before(self, frame: Frame) -> float:
        """For progress. It stays at 0 in a file that states no duration."""
        return min(frame.time_s / (self.duration_s or 1e9), 1)

    def pixel_aspect(self, frame: Frame) -> Fraction:
        aspect = Fraction(self.stream.sample_aspect_ratio or 1)
        return 1 / aspect if round(frame.decoded.rotation / 90) % 2 else aspect

    def still(self, frame: Frame) -> Picture:
        """With square pixels, as an image file has."""
        picture = frame.picture
        return resized(picture, round(picture.shape[1] * self.pixel_aspect(frame)), len(picture))

    def frames(self, on_sound: Callable[[Any], None] | None = None) -> Iterator[Frame]:
        """In order, without interlacing. `on_sound` gets each audio packet as it goes by."""
        next_s, last_s = Fraction(0), None
        for frame in _deinterlaced(self._decoded(on_sound)):
            tick = Fraction(frame.time_base or 1)
            time_s = next_s if frame.pts is None else frame.pts * tick
            if last_s is not None and time_s <= last_s:
                time_s = next_s
            duration_s = frame.duration * tick or 1 / self.rate
            yield Frame(time_s, duration_s, frame)
            last_s, next_s = time_s, time_s + duration_s
        if last_s is None:
            raise cut_short(self.name)

    def _decoded(self, on_sound: Callable[[Any], None] | None) -> Iterator[av.VideoFrame]:
        packets, end_s = 0, 0.0
        try:
            for packet in self.container.demux():
                if packet.is_corrupt:
                    raise cut_short(self.name)
                if packet.pts is not None and packet.time_base:
                    end_s = max(
                        end_s, float((packet.pts + (packet.duration or 0)) * packet.time_base)
                    )
                if packet.stream is self.stream:
                    packets += bool(packet.size)
                    yield from self.stream.decode(packet)
                elif on_sound and packet.stream.type == "audio" and packet.size:
                    on_sound(packet)
        except av.FFmpegError as error:
            raise cut_short(self.name) from error
        # FFmpeg takes a file that stops early for one that has ended.
        counted = packets >= self.stream.frames > 0
        if not counted and end_s < self.duration_s - max(MISSING_S, 2 / float(self.rate)):
            raise cut_short(self.name)


@contextmanager
def opened_video(path: Path, name: str = "") -> Iterator[Video]:
    with path.open("rb") as file, video_in(file, name or path.name) as video:
        yield video


@contextmanager
def video_in(file: BinaryIO, name: str) -> Iterator[Video]:
    """From a file object, so that no name is ever taken for a URL."""
    try:
        options = {"format_whitelist": CONTAINERS, "protocol_whitelist": "none"}
        container = av.open(file, "r", options=options, metadata_errors="replace")
    except (av.FFmpegError, OSError) as error:
        raise Refusal(
            f"{name} is cut short, or is no video (MP4, MOV, MKV, WebM, AVI, MPEG, WMV, MXF). "
            "Playlists are not followed."
        ) from error
    with container:
        yield Video(container, name)


def _deinterlaced(frames: Iterator[av.VideoFrame]) -> Iterator[av.VideoFrame]:
    """One whole frame for each pair of fields."""
    graph = None
    for frame in frames:
        if graph is None and frame.interlaced_frame:
            graph = av.filter.Graph()
            source = graph.add_buffer(
                width=frame.width,
                height=frame.height,
                format=frame.format,
                time_base=frame.time_base,
            )
            mend = graph.add("bwdif", "mode=send_frame:deint=interlaced")
            graph.link_nodes(source, mend, graph.add("buffersink")).configure()
        if graph is None:
            yield frame
        else:
            yield from _through(graph, frame)
    if graph:
        yield from _through(graph, None)


def _through(graph: av.filter.Graph, frame: av.VideoFrame | None) -> Iterator[av.VideoFrame]:
    graph.vpush(frame)
    try:
        while True:
            yield graph.vpull()
    except (av.BlockingIOError, av.EOFError):
        return
