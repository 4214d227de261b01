"""WebRTC for video that is already encoded. All reliance on aiortc's insides is here."""

import asyncio
import errno
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import ContextVar
from fractions import Fraction
from typing import Any, TypeVar

import aioice.ice
import av
from aiortc import (
    MediaStreamTrack,
    RTCConfiguration,
    RTCDataChannel,
    RTCPeerConnection,
    RTCRtpSender,
    RTCSessionDescription,
)
from aiortc.mediastreams import MediaStreamError

from inference.streaming.encoder import Encoded

TIME_BASE = Fraction(1, 90_000)
CAMERA_RATES = "x-google-start-bitrate=4000;x-google-min-bitrate=1500"
_address: ContextVar[str] = ContextVar("address")
# aioice would listen on every interface but loopback. This listens only where the site was reached.
aioice.ice.get_host_addresses = lambda use_ipv4, use_ipv6: [_address.get()]
_advertised: ContextVar[str] = ContextVar("advertised", default="")
Listener = TypeVar("Listener")


async def on_a_free_port(ports: range, listen: Callable[[int], Awaitable[Listener]]) -> Listener:
    for port in ports[:-1]:
        try:
            return await listen(port)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
    return await listen(ports[-1])


def use_network(ports: range, advertised: str) -> None:
    """For the running loop's peers: their UDP ports, and the address that clients are told."""
    loop: Any = asyncio.get_running_loop()
    create = loop.create_datagram_endpoint

    def within_ports(protocol: Any, local_addr: tuple[str, int]) -> Awaitable[Any]:
        return on_a_free_port(ports, lambda port: create(protocol, (local_addr[0], port)))

    loop.create_datagram_endpoint = within_ports
    _advertised.set(advertised)


class PacketTrack(MediaStreamTrack):
    kind = "video"

    def __init__(self) -> None:
        super().__init__()
        self.packets: asyncio.Queue[Any] = asyncio.Queue(1)

    async def recv(self) -> Any:
        return await self.packets.get()


class Connection:
    def __init__(
        self,
        on_message: Callable[[Any], None],
        on_key_request: Callable[[], None],
        on_frame: Callable[[Any], None] | None,
    ) -> None:
        # With no list at all, aiortc would ask a public STUN server.
        self.peer, self.track = RTCPeerConnection(RTCConfiguration(iceServers=[])), PacketTrack()
        self.opened_at = time.monotonic()
        self.video = self.peer.addTransceiver(self.track, "sendrecv" if on_frame else "sendonly")
        # aiortc passes key-frame requests only to its own encoder.
        self.video.sender._send_keyframe = on_key_request  # type: ignore[method-assign]
        codecs = RTCRtpSender.getCapabilities("video").codecs
        self.video.setCodecPreferences(
            [c for c in codecs if c.mimeType in {"video/H264", "video/rtx"}]
        )

        def listen(channel: RTCDataChannel) -> None:
            channel.on("message", on_message)

        async def watch(track: MediaStreamTrack) -> None:
            with suppress(MediaStreamError):
                while on_frame and track.kind == "video":
                    on_frame(await track.recv())

        self.peer.on("datachannel", listen)
        self.peer.on("track", watch)

    async def answer(self, offer: str, address: str) -> str:
        """The client's candidates are dropped, so nothing is ever sent to an address that it only
        claims. Its own checks, which prove that it is there, are enough to connect."""
        offer = re.sub(r"^a=(candidate|end-of-candidates).*\n", "", offer, flags=re.MULTILINE)
        _address.set(address)
        await self.peer.setRemoteDescription(RTCSessionDescription(offer, "offer"))
        await self.peer.setLocalDescription(await self.peer.createAnswer())
        answer = self.peer.localDescription.sdp
        if advertised := _advertised.get():
            answer = re.sub(r"(a=candidate:(?:\S+ ){4})\S+", rf"\g<1>{advertised}", answer)
        # Chromium would send a camera at 300 kbit/s at first, and take many seconds to do better.
        return answer.replace("packetization-mode=1", f"packetization-mode=1;{CAMERA_RATES}")

    @property
    def connected(self) -> bool:
        return self.peer.connectionState == "connected"

    async def send(self, frame: Encoded) -> None:
        packet = av.Packet(frame.data)
        packet.time_base, packet.pts = (
            TIME_BASE,
            int((time.monotonic() - self.opened_at) / TIME_BASE),
        )
        await self.track.packets.put(packet)

    async def lost_share(self) -> float:
        reports = (await self.video.sender.getStats()).values()
        return max((getattr(report, "fractionLost", 0.0) for report in reports), default=0.0)

    async def close(self) -> None:
        await self.peer.close()
