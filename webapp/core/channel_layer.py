"""Hands the site's news to the WebSockets of this process."""

import asyncio
import math
from typing import Any

from channels.layers import InMemoryChannelLayer, get_channel_layer
from django.dispatch import receiver

from webapp.core import news


class InProcessLayer(InMemoryChannelLayer):
    """Unlike its parent, it never unsubscribes a quiet socket, and it drops the oldest message."""

    loop: asyncio.AbstractEventLoop | None = None
    """The server's, known once anyone has subscribed."""

    def __init__(self, capacity: int = 1000) -> None:
        super().__init__(expiry=math.inf, capacity=capacity)  # type: ignore[arg-type]

    async def group_add(self, group: str, channel: str) -> None:
        self.loop = asyncio.get_running_loop()
        await super().group_add(group, channel)

    async def send(self, channel: str, message: dict[str, Any]) -> None:
        if (queue := self.channels.get(channel)) and queue.full():
            queue.get_nowait()
        await super().send(channel, message)

    def _clean_expired(self) -> None:
        """Consumers leave their groups themselves."""


@receiver(news.heard)
def _deliver(group: str, message: dict[str, Any], **_: Any) -> None:
    layer = get_channel_layer()
    assert isinstance(layer, InProcessLayer)
    if layer.loop and not layer.loop.is_closed():
        asyncio.run_coroutine_threadsafe(layer.group_send(group, message), layer.loop)


@receiver(news.resumed)
def _catch_up(**_: Any) -> None:
    layer = get_channel_layer()
    assert isinstance(layer, InProcessLayer)
    for group in [*layer.groups]:
        _deliver(group, {"type": "changed", "job": None})
