"""One session: its scene, its peers, and the rules for who may change what."""

import asyncio
import time
from collections.abc import Callable

from websockets.asyncio.server import ServerConnection

from inference.refusal import Refusal
from inference.streaming import messages
from inference.streaming.feed import within
from inference.streaming.hologram import Hologram, in_turn
from inference.streaming.hologram_feed import HologramFeed
from inference.streaming.library import Library, Record
from inference.streaming.peer import MISBEHAVED, Guest, Peer
from inference.streaming.scene import Scene

FULL, REPLACED = 4429, 4409
PRESENCE_S, RECORD_S = 1 / 15, 1.5
LINGER_S, FIRST_GUEST_S = 5, 30
"""How long an empty room waits, so that a reload need not load the scan again."""

Viewer = Peer[HologramFeed]


class Room:
    def __init__(
        self, library: Library, scene: Scene, host: str, max_peers: int, codec: str
    ) -> None:
        """`host` is the user who opened the session, and presents whenever nobody else does."""
        self.library, self.scene, self.host = library, scene, host
        self.max_peers, self.codec = max_peers, codec
        self.peers: dict[str, Viewer] = {}
        self.presenter: str | None = None
        self.hologram: Hologram | None = None
        self.record: Record | None = None
        self.wanted = scene.series
        self.recheck = asyncio.Event()
        self.closes_at = time.monotonic() + FIRST_GUEST_S

    async def run(self) -> None:
        """Until nobody is left."""
        async with asyncio.TaskGroup() as group:
            following = group.create_task(self._follow_library())
            while self.peers or time.monotonic() < self.closes_at:
                await self._share_presences()
                await asyncio.sleep(PRESENCE_S)
            following.cancel()
        await asyncio.to_thread(self.library.keep, self.scene)

    async def admit(self, guest: Guest, socket: ServerConnection) -> None:
        if earlier := self.peers.get(guest.id):
            earlier.end(REPLACED, "This session is now open in another window.")
        elif len(self.peers) >= self.max_peers:
            return await socket.close(FULL, f"The session is full: it takes {self.max_peers}.")
        peer = self.peers[guest.id] = Peer(guest, socket, HologramFeed, self.codec)
        if self.presenter not in self.peers and guest.user == self.host:
            self.presenter = guest.id
        self._publish()
        try:
            await peer.run(self._obey)
        finally:
            if self.peers.get(guest.id) is peer:
                del self.peers[guest.id]
            self.closes_at = time.monotonic() + LINGER_S
            self._publish()
        return None

    async def _obey(self, peer: Viewer, message: messages.Said) -> None:
        try:
            match message:
                case messages.Offer():
                    await peer.negotiate(message.sdp)
                case messages.Change() if "series" in message.scene:
                    peer.end(MISBEHAVED, "A change cannot load a series.")
                case messages.Change():
                    self.scene = Scene.model_validate({**dict(self.scene), **message.scene})
                    self._publish()
                case messages.Browse():
                    entries, more = await asyncio.to_thread(self.library.browse, message.page)
                    peer.tell(messages.Catalogue(page=message.page, more=more, entries=entries))
                case messages.AddMark():
                    await self._mark(peer, message.ray)
                case messages.Request(type="unmark", id=str(mark)) if series := self.scene.series:
                    await self._edit(lambda: self.library.remove_mark(series, mark))
                case messages.Request(type="load"):
                    await self._load(peer, message.id)
                case messages.Request(type="present") if message.id in self.peers:
                    self._hand_over(peer, message.id)
        except Refusal as refusal:
            peer.tell(messages.Text(type="notice", text=str(refusal)))

    async def _mark(self, peer: Viewer, ray: messages.Ray) -> None:
        hologram = self.hologram
        if not hologram or (point := await hologram.pick(self.scene, ray)) is None:
            raise Refusal("Nothing is visible there. Point at a surface to mark it.")
        await self._edit(
            lambda: self.library.add_mark(hologram.subject.series, point, peer.guest.user)
        )

    async def _edit(self, edit: Callable[[], None]) -> None:
        await asyncio.to_thread(edit)
        self.recheck.set()

    async def _load(self, peer: Viewer, series: str | None) -> None:
        if peer.guest.id != self.presenter:
            raise Refusal("Only the presenter can change the patient.")
        if series and not await asyncio.to_thread(self.library.record, series):
            raise Refusal("That series is not there.")
        self.wanted = series
        self.recheck.set()

    def _hand_over(self, peer: Viewer, to: str | None) -> None:
        """One person may move the role between their own browser and headset."""
        presenter = self.peers.get(self.presenter or "")
        if presenter and presenter.guest.user != peer.guest.user:
            raise Refusal(f"Ask {presenter.guest.name} to make you the presenter.")
        self.presenter = to
        self._publish()

    async def _follow_library(self) -> None:
        """Loads what is wanted, and notices what is changed or deleted from outside the session."""
        kept = self.scene
        while True:
            self.recheck.clear()
            series, before = self.wanted, self.record
            record = await asyncio.to_thread(self.library.record, series) if series else None
            shown = self.hologram and self.hologram.subject.series, before and before.version
            if shown != ((series, record.version) if record else (None, None)):
                await self._replace_hologram(series if record else None)
            if series == self.wanted and not self.hologram:
                self.wanted = record = None
            self.record = record
            if record != before or series != self.wanted:
                self._publish()
            if self.scene != kept:
                await asyncio.to_thread(self.library.keep, kept := self.scene)
            await within(self.recheck, RECORD_S)

    async def _replace_hologram(self, series: str | None) -> None:
        if series != self.scene.series:
            self.scene = Scene(series=series, placement=self.scene.placement)
        # The old one goes first: two patients must never be confused, nor held at once.
        self.hologram = self.record = None
        self._publish()
        if series:
            try:
                loaded = await asyncio.to_thread(self.library.load, series)
                self.hologram = await in_turn(lambda: Hologram.of(loaded))
            except Refusal as refusal:
                self.scene = Scene(placement=self.scene.placement)
                for peer in self.peers.values():
                    peer.tell(messages.Text(type="notice", text=str(refusal)))

    def _publish(self) -> None:
        hologram = self.hologram
        subject = hologram.subject if hologram else None
        if subject and self.record:  # A new name or an approval needs no new hologram.
            subject = subject.model_copy(update=self.record.caption.model_dump())
        members = [
            messages.Member(id=key, name=peer.guest.name) for key, peer in self.peers.items()
        ]
        for key, peer in self.peers.items():
            peer.feed.show((hologram, hologram.look(self.scene)) if hologram else None)
            state = messages.State(
                you=key,
                presenter=self.presenter if self.presenter in self.peers else None,
                members=members,
                scene=self.scene,
                subject=subject,
                loading=bool(self.wanted and not hologram),
                marks=self.record.marks if self.record else [],
            )
            peer.tell(state)
        self._tell_whereabouts()

    async def _share_presences(self) -> None:
        moved = [peer for peer in self.peers.values() if peer.presence]
        for peer in moved:
            presence, peer.presence = peer.presence, None
            assert presence
            ray, hologram = presence.pointer, self.hologram
            point = await hologram.pick(self.scene, ray) if ray and hologram else None
            peer.whereabouts = messages.Whereabouts(head=presence.head, pointing_at=point)
        if moved:
            self._tell_whereabouts()

    def _tell_whereabouts(self) -> None:
        known = {key: peer.whereabouts for key, peer in self.peers.items() if peer.whereabouts}
        for peer in self.peers.values():
            peer.tell(messages.Presences(peers=known))
