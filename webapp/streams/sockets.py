"""A session's WebSocket: checks who is there, and relays between them and the renderer."""

import asyncio
import json
import time
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

from channels.db import database_sync_to_async
from django.db import DatabaseError
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidHandshake

from inference.refusal import Refusal
from webapp.accounts.models import digest_of
from webapp.accounts.sockets import NO_ACCESS, GuardedSocket
from webapp.audit.recording import Actor, record, seeing_period
from webapp.jobs.models import Job
from webapp.streams.access import Visitor
from webapp.streams.models import Session
from webapp.studies.models import Series

CANNOT_RENDER, TRY_AGAIN = 4500, 4000
RECHECK_S, UNREACHABLE_AFTER_S = 1, 20
LISTING = '{"type":"catalogue"'
UNREACHABLE = "The site cannot reach the worker that renders. Check its VISCERA_WORKER_ADDRESS."


class SessionSocket(GuardedSocket):
    renderer: ClientConnection | None = None
    logged: object = None

    async def admit(self) -> None:
        visitor, session = await self._access()
        if not (visitor and session):
            return await self.deny(404 if visitor else 401)
        await self.accept()
        for work in self._relay(visitor, session), self._watch_access():
            self.on_exit.callback(asyncio.create_task(work).cancel)
        return None

    async def receive(
        self, text_data: str | None = None, bytes_data: bytes | None = None, **_: Any
    ) -> None:
        if self.renderer:
            with suppress(ConnectionClosed):
                await self.renderer.send(text_data or bytes_data or "")

    @database_sync_to_async
    def _access(self) -> tuple[Visitor | None, Session | None]:
        visitor = Visitor.of_scope(self.scope)
        session = visitor.sessions().filter(pk=self.pk).first() if visitor else None
        series, period = session and session.series_id, seeing_period()
        if visitor and series and (series, period) != self.logged:
            self._log(visitor, "live session", [series])
            self.logged = series, period
        return visitor, session

    def _log(self, visitor: Visitor, what: str, series: list[Any]) -> None:
        device = visitor.device.name if visitor.device else ""
        actor = Actor(visitor.user.username, device, (self.scope["client"] or [""])[0])
        record(actor, "saw", what, Series.objects.filter(pk__in=series))

    async def _watch_access(self) -> None:
        try:
            while (await self._access())[1]:
                await asyncio.sleep(RECHECK_S)
            await self.close(NO_ACCESS, "Your access to this session has ended.")
        except DatabaseError:
            await self.close(TRY_AGAIN)
        # The renderer stops the video, even for a client that ignores the closing.
        if self.renderer:
            await self.renderer.close()

    async def _relay(self, visitor: Visitor, session: Session) -> None:
        # Stays the same when a window reconnects, so that it gets its place back.
        window = (
            visitor.user.pk,
            visitor.device and visitor.device.pk,
            self.scope["query_string"] or uuid4(),
        )
        guest = {
            "id": digest_of(repr(window))[:12],
            "user": visitor.user.pk,
            "name": visitor.name,
            "address": (self.scope["server"] or ["127.0.0.1"])[0],
        }
        try:
            renderer = await self._reach_renderer(session, urlencode(guest))
        except Refusal as refusal:
            await self.send_json({"type": "notice", "text": str(refusal)})
            return await self.close(CANNOT_RENDER)
        async with renderer:
            self.renderer = renderer
            with suppress(ConnectionClosed):
                async for data in renderer:
                    if isinstance(data, str) and data.startswith(LISTING):
                        listed = [each["series"] for each in json.loads(data)["entries"]]
                        await database_sync_to_async(self._log)(
                            visitor, "list in a headset", listed
                        )
                    await (self.send(data) if isinstance(data, str) else self.send(None, data))
        code = renderer.close_code or 0
        return await self.close(max(code, TRY_AGAIN), renderer.close_reason)

    async def _reach_renderer(self, session: Session, query: str) -> ClientConnection:
        listening_since: dict[str, float] = {}
        while True:
            await database_sync_to_async(session.ensure_rendering)()
            if session.renderer_url:
                with suppress(OSError, InvalidHandshake):
                    url = f"{session.renderer_url}?{query}"
                    return await connect(url, proxy=None, compression=None, max_size=None)
                since = listening_since.setdefault(session.renderer_url, time.monotonic())
                if time.monotonic() - since > UNREACHABLE_AFTER_S:
                    raise Refusal(UNREACHABLE)
            await self.send_json({"type": "pong", "text": ""})
            await asyncio.sleep(0.2)
            job = await database_sync_to_async(Job.objects.get)(pk=str(session.job_id))
            if job.state == Job.State.FAILED:
                raise Refusal(job.error)
