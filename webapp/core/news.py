"""Short messages between a site's processes. None is needed: pages and workers also poll."""

import json
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.dispatch import Signal

if TYPE_CHECKING:
    from redis import Redis

logger = logging.getLogger(__name__)
heard = Signal()
"""With `group` and `message`, in every process that is `listening`."""

resumed = Signal()
"""Messages may have been missed."""


@cache
def redis_client() -> "Redis":
    from redis import Redis
    from redis.backoff import NoBackoff
    from redis.retry import Retry

    return Redis.from_url(
        settings.REDIS_URL,
        socket_timeout=1,
        socket_connect_timeout=1,
        health_check_interval=5,
        retry=Retry(NoBackoff(), 1),
    )


def publish(group: str, message: dict[str, Any]) -> None:
    if settings.REDIS_URL:
        from redis import RedisError

        with suppress(RedisError):
            redis_client().publish(_channel(), json.dumps({"group": group, "message": message}))
            return
    heard.send(None, group=group, message=message)


@contextmanager
def listening() -> Iterator[None]:
    stopped = threading.Event()
    if settings.REDIS_URL:
        threading.Thread(target=_listen, args=[stopped], daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def _channel() -> str:
    """Redis's channels ignore its database numbers, and sites may share a server."""
    return f"viscera.{settings.DATABASES['default']['NAME']}"


def _listen(stopped: threading.Event) -> None:
    from redis import RedisError

    while not stopped.is_set():
        try:
            with redis_client().pubsub() as subscription:
                subscription.subscribe(_channel())
                while not stopped.is_set():
                    if not (received := subscription.get_message(timeout=1)):
                        continue
                    if received["type"] == "subscribe":
                        resumed.send_robust(None)
                    elif received["type"] == "message":
                        heard.send_robust(None, **json.loads(received["data"]))
        except RedisError:
            logger.warning("Redis cannot be reached, so pages and workers poll")
            stopped.wait(2)
