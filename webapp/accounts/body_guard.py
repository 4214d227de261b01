"""Limits on request bodies. Django would spool any body to disk before asking who sent it."""

import json
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings

from inference.limits import MAX_BYTES
from webapp.accounts.authentication import headers_of, user_for_scope


class BodyGuard:
    def __init__(self, application: Any) -> None:
        self.application = application

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        received, signed_in = 0, False

        async def refuses(size: int) -> bool:
            nonlocal signed_in
            if size <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
                return False
            signed_in = signed_in or bool(await database_sync_to_async(user_for_scope)(scope))
            if not signed_in:
                await _answer(send, 401, "Sign in, or send a valid API token.")
            elif size > MAX_BYTES:
                await _answer(send, 413, f"An upload can be {MAX_BYTES >> 30} GiB at most.")
            return not signed_in or size > MAX_BYTES

        async def counting() -> Any:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            return {"type": "http.disconnect"} if await refuses(received) else message

        if not await refuses(int(headers_of(scope).get("content-length", 0))):
            await self.application(scope, counting, send)


async def _answer(send: Any, status: int, detail: str) -> None:
    headers = [(b"content-type", b"application/json")]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": json.dumps({"detail": detail}).encode()})
