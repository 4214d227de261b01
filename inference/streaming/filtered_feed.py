"""Video from a camera or a flight, through a filter, and perhaps into a recording."""

import asyncio
import time
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from inference.colonography.flight import Flight
from inference.colonography.scope import Scope
from inference.frames.filtering import Filter
from inference.frames.images import Picture, read_image, resized
from inference.frames.recording import Recorder, recording
from inference.streaming import messages
from inference.streaming.encoder import STAMP_ROWS, read_stamp, stamped
from inference.streaming.feed import Feed, Input, Send
from inference.streaming.hologram import in_turn
from inference.streaming.pacing import FRAME_S

STEERING_LASTS_S = 0.6
"""The client repeats a held control, so a lost "stop" cannot leave the scope flying."""


class FilteredFeed(Feed):
    """The filter and the recorder are touched only on the rendering thread."""

    def __init__(self, send: Send, codec: str) -> None:
        super().__init__(send, codec)
        self.size = 256, 256
        self.filter: Filter | None = None
        self.recorder: Recorder | None = None
        self.files, self.recording_since = ExitStack(), 0.0

    def start_recording(self, path: Path, synthetic: bool) -> None:
        self.recorder = self.files.enter_context(recording(path, Fraction(30), synthetic))

    def stop_recording(self) -> bool:
        """Whether anything was recorded."""
        recorder, self.recorder = self.recorder, None
        self.files.close()
        return bool(recorder and recorder.started)

    def source(self) -> tuple[Picture, int] | None:
        """The next frame, with the id that the client knows it by."""
        raise NotImplementedError

    async def render(self) -> None:
        if (picture := await in_turn(self._filtered)) is not None:
            self.picture = picture
            self.fresh.set()

    def _filtered(self) -> Picture | None:
        if (found := self.source()) is None:
            return None
        picture = self.filter.following(found[0]) if self.filter else found[0]
        if self.recorder:
            now = time.monotonic()
            self.recording_since = self.recording_since if self.recorder.started else now
            self.recorder.add(picture, Fraction(now - self.recording_since), Fraction(1, 30))
        return stamped(np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA), np.uint8), found[1])


class CameraFeed(FilteredFeed):
    """Frames come by WebRTC, or as JPEG on the socket. One that is late is dropped."""

    takes_camera = True
    newest: av.VideoFrame | bytes | None = None

    def take(self, given: Input) -> None:
        if isinstance(given, av.VideoFrame | bytes):
            self.newest = given
            self.outdated.set()

    def source(self) -> tuple[Picture, int] | None:
        if (newest := self.newest) is None:
            return None
        whole = (
            read_image(newest) if isinstance(newest, bytes) else newest.to_ndarray(format="rgb24")
        )
        # A browser shrinks its video when bandwidth is short.
        whole = resized(np.asarray(whole, np.uint8), self.size[0], self.size[1] + STAMP_ROWS)
        return np.ascontiguousarray(whole[:-STAMP_ROWS]), read_stamp(whole)


class FlightFeed(FilteredFeed):
    def __init__(self, send: Send, codec: str) -> None:
        super().__init__(send, codec)
        self.flying: tuple[Flight, Scope] | None = None
        self.controls, self.steered_at = messages.Steer(type="steer"), 0.0

    def take(self, given: Input) -> None:
        if isinstance(given, messages.Steer) and given.id >= self.controls.id:
            self.controls, self.steered_at = given, time.monotonic()
            self.outdated.set()

    def source(self) -> tuple[Picture, int] | None:
        if not self.flying:
            return None
        flight, scope = self.flying
        return scope.picture(flight.pose, self.size), self.controls.id

    async def render(self) -> None:
        seconds = FRAME_S
        while True:
            started, held = time.monotonic(), self.controls
            axes = held.forward, held.right, held.up, held.roll
            moving = any(axes) and started - self.steered_at < STEERING_LASTS_S
            if moving and self.flying:
                self.flying[0].steer(*axes, min(seconds, 0.2))
            await super().render()
            if not moving:
                return
            await asyncio.sleep(started + FRAME_S - time.monotonic())
            seconds = time.monotonic() - started
