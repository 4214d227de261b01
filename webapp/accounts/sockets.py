"""WebSockets that know their user, and turn away other sites' pages."""

from contextlib import AsyncExitStack
from typing import Any
from urllib.parse import urlsplit
from uuid import UUID

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import Error
from django.http.request import split_domain_port, validate_host

from webapp.accounts.authentication import headers_of, user_for_scope
from webapp.accounts.models import User
from webapp.core.outages import outage_in

NO_ACCESS = 4401


class GuardedSocket(AsyncJsonWebsocketConsumer):
    async def __call__(self, *arguments: Any) -> None:
        # `disconnect` is skipped if a handler raises; this is not.
        async with AsyncExitStack() as self.on_exit:
            try:
                await super().__call__(*arguments)
            except Error as error:
                # Leaving closes the socket, and the client comes back.
                if not outage_in(error):
                    raise

    @property
    def pk(self) -> UUID:
        """Of the thing that the URL names."""
        return self.scope["url_route"]["kwargs"]["pk"]  # type: ignore[no-any-return]

    async def connect(self) -> None:
        headers = headers_of(self.scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        own_page = origin in {None, settings.SITE_URL} or urlsplit(origin).netloc == host
        if own_page and validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS):
            await self.admit()
        else:
            await self.deny(403)

    async def admit(self) -> None:
        """Accept the connection or `deny` it."""
        await self.deny(404)

    async def current_user(self) -> User | None:
        """Asked afresh each time, so that signing out or losing a token takes effect."""
        return await database_sync_to_async(user_for_scope)(self.scope)

    async def join(self, group: str) -> None:
        await self.channel_layer.group_add(group, self.channel_name)
        self.on_exit.push_async_callback(self.channel_layer.group_discard, group, self.channel_name)

    async def deny(self, status: int) -> None:
        start: Any = {"type": "websocket.http.response.start", "status": status, "headers": []}
        end: Any = {"type": "websocket.http.response.body", "body": b""}
        await self.base_send(start)
        await self.base_send(end)

    @classmethod
    async def encode_json(cls, content: Any) -> str:
        return DjangoJSONEncoder().encode(content)
