"""One client's connection: its messages in, its news and video out. It closes all that it opens."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import ValidationError
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from inference.refusal import Refusal
from inference.streaming import messages
from inference.streaming.encoder import Encoded
from inference.streaming.feed import Feed
from inference.streaming.pacing import Allowance
from inference.streaming.webrtc import Connection

logger = logging.getLogger(__name__)
MISBEHAVED, SILENT = 4400, 4408
SILENCE_S, SEND_PATIENCE_S = 20, 1
FRAMES_IN_FLIGHT = 2
COSTS = {"offer": 300, "load": 60, "mark": 30, "unmark": 30, "browse": 30, "keyframe": 10}
COSTS |= {"options": 30, "click": 60}
"""In units of a pose."""


@dataclass(frozen=True)
class Guest:
    """Who the site says this is."""

    id: str
    user: str
    name: str
    address: str
    """The server's own address by which the guest reached it."""


OwnFeed = TypeVar("OwnFeed", bound=Feed)


class Peer(Generic[OwnFeed]):
    def __init__(
        self, guest: Guest, socket: ServerConnection, feed: type[OwnFeed], codec: str
    ) -> None:
        self.guest, self.socket = guest, socket
        self.feed = feed(self._send_video, codec)
        self.webrtc: Connection | None = None
        self.route = ""
        self.allowance = Allowance(at=time.monotonic())
        self.unacknowledged, self.acknowledged = 0, asyncio.Event()
        self.presence: messages.Presence | None = None
        self.whereabouts: messages.Whereabouts | None = None
        self.inbox: asyncio.Queue[messages.Said] = asyncio.Queue()
        self.outbox: dict[str, messages.Told] = {}
        self.has_news = asyncio.Event()
        self.ended: asyncio.Future[tuple[int, str]] = asyncio.Future()

    def tell(self, message: messages.Told) -> None:
        """Replaces any unsent message of its type, so a slow client builds up no backlog."""
        self.outbox[message.type] = message
        self.has_news.set()

    def end(self, code: int, reason: str) -> None:
        if not self.ended.done():
            self.ended.set_result((code, reason))

    async def run(self, obey: Callable[["Peer[OwnFeed]", messages.Said], Awaitable[None]]) -> None:
        """Until the client leaves or is ended. Whatever goes wrong here ends this peer alone."""

        async def commands() -> None:
            while True:
                await obey(self, await self.inbox.get())

        async def guarded(work: Callable[[], Awaitable[None]]) -> None:
            try:
                await work()
            except ConnectionClosed:
                self.end(1000, "")
            except (ValidationError, Refusal):
                self.end(MISBEHAVED, "A message was malformed.")
            except Exception:
                logger.exception("A peer failed")
                self.end(1011, "The stream failed.")

        works = (
            self._listen,
            commands,
            self._speak,
            self._adapt,
            self.feed.render_forever,
            self.feed.send_forever,
        )
        tasks = [asyncio.create_task(guarded(work)) for work in works]
        try:
            await self.ended
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            if self.webrtc:
                await self.webrtc.close()
        await self.socket.close(*self.ended.result())

    async def negotiate(self, offer: str) -> None:
        if self.webrtc:
            await self.webrtc.close()
        self.webrtc = Connection(
            self._receive,
            self.feed.want_key_frame,
            self.feed.take if self.feed.takes_camera else None,
        )
        # A browser without H.264 gets no answer, and stays on the socket.
        with suppress(Exception):
            answer = await self.webrtc.answer(offer, self.guest.address)
            self.tell(messages.Text(type="answer", text=answer))

    async def _listen(self) -> None:
        try:
            while True:
                self._receive(await asyncio.wait_for(self.socket.recv(), SILENCE_S))
                await asyncio.sleep(0)  # A burst must not starve the other peers.
        except TimeoutError:
            self.end(SILENT, "No heartbeat.")

    def _receive(self, data: str | bytes) -> None:
        """From the socket or a data channel. What cannot wait is done at once."""
        if isinstance(data, bytes) and self.feed.takes_camera:
            self.tell(messages.Text(type="taken"))
            return self.feed.take(data)
        try:
            message = messages.SAID.validate_json(data if len(data) <= messages.MAX_BYTES else "")
        except ValidationError:
            return self.end(MISBEHAVED, "A message was malformed.")
        if not self.allowance.spend(time.monotonic(), COSTS.get(message.type, 1)):
            return self.end(MISBEHAVED, "Too many messages.")
        match message:
            case messages.Pose() | messages.Steer():
                self.feed.take(message)
            case messages.Presence():
                self.presence = message
            case messages.Signal(type="ping"):
                self.tell(messages.Text(type="pong"))
            case messages.Signal(type="ack"):
                self.unacknowledged = max(self.unacknowledged - 1, 0)
                self.acknowledged.set()
            case messages.Signal():
                self.route = self.route if message.type == "keyframe" else message.type
                self.feed.want_key_frame()
                self.acknowledged.set()
            case _:
                self.inbox.put_nowait(message)
        return None

    async def _speak(self) -> None:
        while True:
            await self.has_news.wait()
            self.has_news.clear()
            while self.outbox:
                await self.socket.send(self.outbox.pop(next(iter(self.outbox))).model_dump_json())

    async def _send_video(self, packet: Encoded) -> None:
        if self.route == "use-webrtc" and self.webrtc and self.webrtc.connected:
            try:
                await asyncio.wait_for(self.webrtc.send(packet), SEND_PATIENCE_S)
            except TimeoutError:
                self.feed.want_key_frame()
        elif self.route == "use-socket":
            self.unacknowledged += 1
            await self.socket.send(bytes([packet.is_key]) + packet.data)
            # TCP loses nothing, so waiting is its only sign of too little bandwidth.
            started = time.monotonic()
            while self.unacknowledged >= FRAMES_IN_FLIGHT and self.route == "use-socket":
                self.acknowledged.clear()
                await self.acknowledged.wait()
            if time.monotonic() - started > 0.25:
                self.feed.bit_rate.record(lost_share=0.3)

    async def _adapt(self) -> None:
        while True:
            await asyncio.sleep(1)
            by_webrtc = self.webrtc if self.route == "use-webrtc" else None
            self.feed.bit_rate.record(await by_webrtc.lost_share() if by_webrtc else 0)
