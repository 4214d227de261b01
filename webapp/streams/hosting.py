"""The job that renders a session. Its child process owns the peers, and dies with them."""

import asyncio
import secrets
from http import HTTPStatus
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlsplit

from django.conf import settings
from websockets.asyncio.server import ServerConnection, serve
from websockets.http11 import Request, Response

from inference.refusal import Refusal
from inference.rendering.device import graphics_device
from inference.streaming.encoder import works
from inference.streaming.messages import MAX_BYTES
from inference.streaming.peer import Guest
from inference.streaming.room import Room
from inference.streaming.scene import Scene
from inference.streaming.webrtc import on_a_free_port, use_network
from webapp.jobs.work import Work
from webapp.streams.library import TeamLibrary
from webapp.streams.models import Session

if TYPE_CHECKING:
    from inference.streaming.simulator import Simulator

CAMERA_FRAME_BYTES = 1 << 20


def run(work: Work) -> None:
    if not works(settings.VIDEO_ENCODER):
        raise Refusal(f"The video encoder {settings.VIDEO_ENCODER} does not work on this server.")
    if session := Session.objects.filter(job=work.job).first():
        if session.kind != Session.Kind.CAMERA:
            graphics_device()
        asyncio.run(_host(session, work))
    with work.commit():
        pass


def _room(session: Session, work: Work) -> "Room | Simulator":
    if session.kind == Session.Kind.HOLOGRAM:
        scene = Scene(**session.scene, series=str(session.series_id) if session.series_id else None)
        library = TeamLibrary(session, work.scratch)
        return Room(
            library, scene, str(session.host_id), settings.MAX_PEERS, settings.VIDEO_ENCODER
        )
    # Only here, so that a hologram starts without them.
    from inference.streaming.simulator import Simulator
    from webapp.streams.workshop import SessionWorkshop

    return Simulator(
        SessionWorkshop(session, work.scratch),
        session.kind == Session.Kind.FLIGHT,
        settings.VIDEO_ENCODER,
    )


async def _host(session: Session, work: Work) -> None:
    room, door = _room(session, work), f"/{secrets.token_hex(24)}"

    def check(connection: ServerConnection, request: Request) -> Response | None:
        from_site = secrets.compare_digest(urlsplit(request.path).path.encode(), door.encode())
        return None if from_site else connection.respond(HTTPStatus.NOT_FOUND, "")

    async def admit(connection: ServerConnection) -> None:
        assert connection.request
        guest = dict(parse_qsl(urlsplit(connection.request.path).query))
        guest["address"] = settings.WORKER_ADDRESS or guest["address"]
        await room.admit(Guest(**guest), connection)

    options: dict[str, Any] = {
        "process_request": check,
        "compression": None,
        "max_size": (CAMERA_FRAME_BYTES if session.kind == Session.Kind.CAMERA else 2 * MAX_BYTES),
    }
    use_network(settings.LIVE_PORTS, settings.ADVERTISED_ADDRESS)
    host = settings.WORKER_ADDRESS or "127.0.0.1"
    listening = on_a_free_port(
        settings.LIVE_PORTS, lambda port: serve(admit, host, port, **options)
    )
    try:
        server = await listening
    except OSError as error:
        raise Refusal(f"The worker cannot listen on {host}: {error.strerror}.") from error
    async with server:
        url = f"ws://{host}:{next(iter(server.sockets)).getsockname()[1]}{door}"
        await Session.objects.filter(pk=session.pk).aupdate(renderer_url=url)
        await room.run()
