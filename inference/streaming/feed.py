"""One peer's video: always the newest picture, so that nothing queues."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

import av
import numpy as np
from numpy.typing import NDArray

from inference.streaming import messages
from inference.streaming.encoder import Encoded, Encoder
from inference.streaming.pacing import BitRate

REPEATS_S = (0.05, 0.1, 0.1, 0.2, 0.4)
"""A resting picture is sent again and again: that refines it, reveals a lost last packet, and
tells the client that the stream is alive."""

Send = Callable[[Encoded], Awaitable[None]]
Input = messages.Pose | messages.Steer | av.VideoFrame | bytes


class Feed:
    takes_camera = False

    def __init__(self, send: Send, codec: str) -> None:
        self.send, self.encoder, self.bit_rate = send, Encoder(codec), BitRate()
        self.picture: NDArray[np.uint8] | None = None
        self.key_wanted = False
        self.outdated, self.fresh = asyncio.Event(), asyncio.Event()

    def take(self, given: Input) -> None:
        """What the next picture depends on. It replaces any that is still waiting."""
        raise NotImplementedError

    async def render(self) -> None:
        """Bring `picture` up to date, and set `fresh`."""
        raise NotImplementedError

    async def render_forever(self) -> None:
        while True:
            await self.outdated.wait()
            self.outdated.clear()
            await self.render()

    def want_key_frame(self) -> None:
        self.key_wanted = True
        self.fresh.set()

    async def send_forever(self) -> None:
        """Takes whichever picture is newest when the last one has gone."""
        repeats = 0
        while True:
            is_new = await within(self.fresh, REPEATS_S[min(repeats, len(REPEATS_S) - 1)])
            repeats = 0 if is_new else repeats + 1
            self.fresh.clear()
            if self.picture is not None:
                key, self.key_wanted = self.key_wanted, False
                encode = partial(self.encoder.encode, self.picture, self.bit_rate.per_s, key)
                await self.send(await asyncio.to_thread(encode))


async def within(event: asyncio.Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
