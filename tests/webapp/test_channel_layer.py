import asyncio
import time

from channels.layers import get_channel_layer

from webapp.core.channel_layer import InProcessLayer
from webapp.core.news import publish


def test_a_full_queue_drops_its_oldest_and_a_quiet_socket_stays_subscribed(monkeypatch):
    async def run():
        layer = InProcessLayer(capacity=2)
        await layer.group_add("team", "socket")
        for number in range(4):
            next_week = time.time() + 7 * 86400
            monkeypatch.setattr(time, "time", lambda now=next_week: now)
            await layer.group_send("team", {"number": number})
        return [(await layer.receive("socket"))["number"] for _ in range(2)]

    assert asyncio.run(run()) == [2, 3]


def test_another_thread_wakes_a_waiting_socket():
    async def run():
        layer = get_channel_layer()
        await layer.group_add("team", "socket")
        waiting = asyncio.create_task(layer.receive("socket"))
        await asyncio.to_thread(publish, "team", {"type": "changed"})
        return await asyncio.wait_for(waiting, 60)

    assert asyncio.run(run()) == {"type": "changed"}
