"""A session for one person: their camera, or a flight through a CT, with a model to switch on."""

import asyncio
import time
from pathlib import Path
from typing import Protocol
from uuid import uuid4

from websockets.asyncio.server import ServerConnection

from inference.colonography.charts import Charts
from inference.colonography.flight import Flight
from inference.colonography.gas import Gas
from inference.colonography.route import Route, find_route
from inference.colonography.scope import Scope
from inference.frames.filtering import Filter
from inference.refusal import Refusal
from inference.streaming import messages
from inference.streaming.filtered_feed import CameraFeed, FilteredFeed, FlightFeed
from inference.streaming.hologram import in_turn
from inference.streaming.peer import Guest, Peer
from inference.streaming.room import FIRST_GUEST_S, LINGER_S, REPLACED
from inference.volumes.volume import Volume

POSITION_S = 0.3


class Workshop(Protocol):
    """What a simulator needs from the site. Its methods may block, or raise `Refusal`."""

    scratch: Path

    def scan(self) -> Volume: ...

    def filter(self, model: str) -> Filter: ...

    def keep_recording(self, path: Path, model: str | None, synthetic: bool) -> None: ...


class Simulator:
    def __init__(self, workshop: Workshop, flies: bool, codec: str) -> None:
        self.workshop, self.flies, self.codec = workshop, flies, codec
        self.peer: Peer[FilteredFeed] | None = None
        self.closes_at = time.monotonic() + FIRST_GUEST_S
        self.options = messages.Options(type="options")
        self.charts: Charts | None = None
        self.flying: tuple[Flight, Scope] | None = None
        self.problem = ""
        self.recording: tuple[FilteredFeed, Path, str | None, bool] | None = None
        self.visits = 0

    async def run(self) -> None:
        """Until its user has left."""
        if self.flies:
            await self._attempt_flight(None)
        told = None
        while self.visits or time.monotonic() < self.closes_at:
            if self.peer and self.flying and self.charts:
                flight, peer = self.flying[0], self.peer
                if told != (told := (peer, flight.pose.tobytes(), flight.touching)):
                    peer.tell(await asyncio.to_thread(_position, flight, self.charts))
            await asyncio.sleep(POSITION_S)

    async def admit(self, guest: Guest, socket: ServerConnection) -> None:
        if self.peer:
            self.peer.end(REPLACED, "This session is now open in another window.")
        self.visits += 1
        await self._stop_recording()
        kind: type[FilteredFeed] = FlightFeed if self.flies else CameraFeed
        peer = self.peer = Peer(guest, socket, kind, self.codec)
        self.options = messages.Options(type="options")
        self._publish()
        try:
            await peer.run(self._obey)
        finally:
            if self.peer is peer:
                self.peer = None
                await self._stop_recording()
            self.visits, self.closes_at = self.visits - 1, time.monotonic() + LINGER_S

    async def _obey(self, peer: Peer[FilteredFeed], message: messages.Said) -> None:
        try:
            match message:
                case messages.Offer():
                    return await peer.negotiate(message.sdp)
                case messages.Options():
                    await self._change(peer.feed, message)
                case messages.Go() if self.flying:
                    self.flying[0].follow(message.along_mm)
                    return peer.feed.outdated.set()
                case messages.Click() if self.charts:
                    near = self.flying[0].pose[:, 3] if self.flying else None
                    await self._attempt_flight(
                        self.charts.point_at(message.chart, message.x, message.y, near).tolist()
                    )
        except Refusal as refusal:
            peer.tell(messages.Text(type="notice", text=str(refusal)))
        return self._publish()

    async def _change(self, feed: FilteredFeed, wanted: messages.Options) -> None:
        """A recording has one size and one model, so that its mark as synthetic is true."""
        if wanted == self.options:
            return
        await self._stop_recording()
        self.options = self.options.model_copy(update={"recording": False})
        if wanted.model != self.options.model:
            feed.filter = (
                await asyncio.to_thread(self.workshop.filter, wanted.model)
                if wanted.model
                else None
            )
        self.options, feed.size = wanted, wanted.size
        if wanted.recording:
            path, synthetic = self.workshop.scratch / f"{uuid4().hex}.mp4", self._synthetic(feed)
            await in_turn(lambda: feed.start_recording(path, synthetic))
            self.recording = feed, path, wanted.model, synthetic

    async def _stop_recording(self) -> None:
        if self.recording:
            (feed, *details), self.recording = self.recording, None
            if await in_turn(feed.stop_recording):
                await asyncio.shield(asyncio.to_thread(self.workshop.keep_recording, *details))  # type: ignore[arg-type]

    async def _attempt_flight(self, point: list[float] | None) -> None:
        """If no colon is found, the map is still shown, so that a click can pick another organ."""
        try:
            if not self.charts:
                scan = await asyncio.to_thread(self.workshop.scan)
                self.charts = Charts(scan.canonical(), await asyncio.to_thread(Gas.in_scan, scan))
            charts = self.charts
            route: Route = await asyncio.to_thread(find_route, charts.gas, point)
            scope = (
                self.flying[1]
                if self.flying
                else await in_turn(lambda: Scope(charts.scan, charts.gas))
            )
            self.flying, self.problem = (Flight(charts.gas, route), scope), ""
        except Refusal as refusal:
            if point:
                raise
            self.problem = str(refusal)
        self._publish()

    def _synthetic(self, feed: FilteredFeed) -> bool:
        return self.flies or bool(feed.filter and feed.filter.synthetic)

    def _publish(self) -> None:
        if not (peer := self.peer):
            return
        course = None
        if self.charts:
            route = self.flying[0].route if self.flying else None
            course = messages.Course(
                map=self.charts.map,
                stretches=[
                    self.charts.on_map(each[::4]).round(4).tolist()
                    for each in (route.stretches if route else [])
                ],
                length_mm=route.length_mm if route else 0,
            )
        if isinstance(peer.feed, FlightFeed):
            peer.feed.flying = self.flying
        peer.feed.outdated.set()
        peer.tell(
            messages.Status(
                ready=bool(self.flying) or not self.flies,
                problem=self.problem,
                options=self.options,
                synthetic=self._synthetic(peer.feed),
                course=course,
            )
        )


def _position(flight: Flight, charts: Charts) -> messages.Position:
    point = flight.pose[:, 3]
    return messages.Position(
        along_mm=flight.along_mm,
        on_path=flight.free_pose is None,
        touching=flight.touching,
        point_ras_mm=point.round(1).tolist(),
        on_map=charts.on_map(point).tolist(),
        slices={
            name: messages.Slice(picture=picture, at=at)
            for name, (picture, at) in charts.slices(point).items()
        },
    )
