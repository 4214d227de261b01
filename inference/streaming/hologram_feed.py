"""A hologram's video: always of the newest pose, small while it moves and sharp when it rests."""

import time
from functools import partial

import numpy as np
from numpy.typing import NDArray

from inference.rendering.camera import View
from inference.rendering.look import Look, Quality
from inference.streaming.encoder import stamped
from inference.streaming.feed import Feed, Input, Send, within
from inference.streaming.hologram import Hologram, in_turn, moving_quality
from inference.streaming.messages import Pose
from inference.streaming.pacing import FRAME_S, Ladder, rung

REST_S = 0.15
Shown = tuple[Hologram, Look]


class HologramFeed(Feed):
    def __init__(self, send: Send, codec: str) -> None:
        super().__init__(send, codec)
        self.ladder = Ladder()
        self.pose: Pose | None = None
        self.shown: Shown | None = None

    def take(self, given: Input) -> None:
        if isinstance(given, Pose) and (not self.pose or given.id > self.pose.id):
            self.pose = given
            self.outdated.set()

    def show(self, shown: Shown | None) -> None:
        if shown != self.shown:
            if not (shown and self.shown and shown[0] is self.shown[0]):
                self.picture = None
            self.shown = shown
            self.outdated.set()

    async def render(self) -> None:
        if not (self.pose and self.shown):
            return
        pose, (hologram, look) = self.pose, self.shown
        views = [View.from_pose(eye.matrix, eye.tangents) for eye in pose.eyes]
        quick, full = rung(pose.size, self.ladder.number), rung(pose.size, 0)
        quality = moving_quality(hologram.caster, views[0], pose.size[1] / quick.coarseness)
        started = time.monotonic()
        picture = await in_turn(partial(hologram.caster.render, look, views, quick.size, quality))
        frame_s = time.monotonic() - started
        self._publish(picture, pose, hologram)
        self.ladder.record(frame_s)
        if await within(self.outdated, REST_S):
            return

        # In bands, so that a move, or another peer's frame, never waits for the whole of it.
        (width, height), bands, top, rows = full.size, [], 0, 16
        while top < height and not self.outdated.is_set():
            rows, started = min(rows, height - top), time.monotonic()
            band = [view.band(top / height, (top + rows) / height) for view in views]
            bands.append(
                await in_turn(partial(hologram.caster.render, look, band, (width, rows), Quality()))
            )
            top += rows
            rows = (
                min(2 * rows, 128)
                if time.monotonic() - started < FRAME_S / 2
                else max(rows // 2, 4)
            )
        if top == height:
            self._publish(np.concatenate(bands), pose, hologram)

    def _publish(self, picture: NDArray[np.uint8], pose: Pose, hologram: Hologram) -> None:
        if self.shown and self.shown[0] is hologram:
            self.picture = stamped(picture, pose.id)
            self.fresh.set()
