"""Writing video."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace

from inference.frames.images import SYNTHETIC, Picture, resized
from inference.frames.video import Video
from inference.refusal import Refusal

H264 = "libx264", {"preset": "veryfast", "crf": "17"}, "aac"
VP9 = "libvpx-vp9", {"deadline": "realtime", "cpu-used": "6", "crf": "20", "b": "0"}, "libopus"
CODECS = {".mp4": H264, ".m4v": H264, ".mov": H264, ".mkv": H264, ".avi": H264, ".webm": VP9}
PLAYABLE_SOUND = {"aac", "mp3", "opus"}
TICK = Fraction(1, 90_000)


class Recorder:
    """Frames keep the times that they are given. With `sound_of`, its sound is carried over."""

    def __init__(
        self, container: OutputContainer, suffix: str, rate: Fraction, sound_of: Video | None
    ) -> None:
        codec, options, sound_codec = CODECS[suffix]
        self.container = container
        self.stream: Any = container.add_stream(codec, rate, options=dict(options))
        # AVI has no times, only a rate.
        self.tick = 1 / rate if suffix == ".avi" else TICK
        self.stream.time_base = self.stream.codec_context.time_base = self.tick
        self.durations: dict[int, int] = {}
        self.last = -1 << 60
        self.started, self.early_sound = False, list[Any]()
        self.sound: dict[int, tuple[Any, bool]] = {}
        for source in sound_of.container.streams.audio if sound_of else ():
            name = source.codec_context.codec.canonical_name
            if name in container.supported_codecs and (name in PLAYABLE_SOUND or suffix != ".mp4"):
                self.sound[source.index] = container.add_stream_from_template(source), True
            else:
                self.sound[source.index] = container.add_stream(sound_codec, 48_000), False

    def add(
        self,
        picture: Picture,
        time_s: Fraction,
        duration_s: Fraction,
        aspect: Fraction = Fraction(1),
    ) -> None:
        if not self.started:
            self._start(picture, aspect)
        frame = av.VideoFrame.from_ndarray(resized(picture, self.stream.width, self.stream.height))
        frame = frame.reformat(
            format=self.stream.pix_fmt,
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
        )
        frame.pts = self.last = max(round(time_s / self.tick), self.last + 1)
        frame.time_base = self.tick
        self.durations[self.last] = max(round(duration_s / self.tick), 1)
        self._mux(frame)

    def add_sound(self, packet: Any) -> None:
        if not self.started:  # The header needs the first picture's size.
            return self.early_sound.append(packet)
        stream, copied = self.sound[packet.stream.index]
        if copied:
            packet.stream = stream
            return self.container.mux(packet)
        for samples in packet.decode():
            self.container.mux(stream.encode(samples))
        return None

    def finish(self) -> None:
        if self.started:
            self._mux(None)
            for stream, copied in self.sound.values():
                self.container.mux([] if copied else stream.encode(None))

    def _start(self, picture: Picture, aspect: Fraction) -> None:
        height, width, _ = picture.shape
        stream, context = self.stream, self.stream.codec_context
        stream.width, stream.height, context.sample_aspect_ratio = width, height, aspect
        context.thread_type = "AUTO"  # So it encodes while the next picture is being made.
        # Half-size colour needs even sides.
        stream.pix_fmt = "yuv444p" if width % 2 or height % 2 else "yuv420p"
        context.colorspace = context.color_primaries = context.color_trc = context.color_range = 1
        self.started = True
        while self.early_sound:
            self.add_sound(self.early_sound.pop(0))

    def _mux(self, frame: av.VideoFrame | None) -> None:
        for packet in self.stream.encode(frame):
            packet.duration = self.durations.pop(packet.pts, 0)
            self.container.mux(packet)


@contextmanager
def recording(
    path: Path, rate: Fraction, synthetic: bool = False, sound_of: Video | None = None
) -> Iterator[Recorder]:
    if (suffix := path.suffix.lower()) not in CODECS:
        raise Refusal(f"{path.name} must end in one of {', '.join(CODECS)}, as it is a video.")
    options = {"movflags": "+faststart"} if suffix in {".mp4", ".m4v", ".mov"} else {}
    with av.open(str(path.absolute()), "w", container_options=options) as container:
        if synthetic:
            container.metadata["comment"] = SYNTHETIC
        recorder = Recorder(container, suffix, rate, sound_of)
        yield recorder
        recorder.finish()
