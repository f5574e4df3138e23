"""The layer of one process, with its group messages carried between processes by Redis.

With either layer of channels_redis, no chat opens while Redis is down or hangs.
"""

import asyncio
import json
import logging
import queue
import threading
import time
import uuid
from contextlib import suppress
from typing import Any

from redis import Redis, RedisError

from shop.operations.backends.layer import LocalLayer, Message

logger = logging.getLogger(__name__)

RETRY_SECONDS = 1
#: Messages kept for other processes while Redis is away. Later ones are dropped.
BACKLOG = 10_000


class RelayedLayer(LocalLayer):
    """Two threads carry messages through Redis, so that no socket ever waits for it.

    `after_gap` is sent to every group whenever messages may have been missed.
    """

    def __init__(self, url: str, after_gap: Message, **options: Any) -> None:
        super().__init__(**options)
        self._sockets_loop: asyncio.AbstractEventLoop | None = None
        self._after_gap = after_gap
        self._redis = Redis.from_url(
            url, socket_timeout=5, socket_connect_timeout=5, health_check_interval=10
        )
        # Unlike keys, a topic is shared by all of a server's databases.
        self._topic = f"shop:layer:{self._redis.get_connection_kwargs().get('db', 0)}"
        self._name = uuid.uuid4().hex
        self._outgoing: queue.Queue[str] = queue.Queue(BACKLOG)
        for work in (self._speak, self._listen):
            threading.Thread(target=work, name="channel-layer", daemon=True).start()

    async def group_add(self, group: str, channel: str) -> None:
        self._sockets_loop = asyncio.get_running_loop()
        await super().group_add(group, channel)

    async def group_send(self, group: str, message: Message) -> None:
        await super().group_send(group, message)
        with suppress(queue.Full):
            self._outgoing.put_nowait(json.dumps([self._name, group, message]))

    def _speak(self) -> None:
        data = None
        while True:
            data = data or self._outgoing.get()
            try:
                self._redis.publish(self._topic, data)
                data = None
            except RedisError:
                time.sleep(RETRY_SECONDS)

    def _listen(self) -> None:
        was_up = True
        while True:
            try:
                with self._redis.pubsub() as topics:
                    topics.subscribe(self._topic)
                    while True:
                        if event := topics.get_message(timeout=5):
                            was_up = True
                            self._hear(event)
            except Exception as error:  # Whatever it is, this thread must go on.
                if was_up:
                    logger.error("Chats hear of other processes again once Redis is up: %s", error)
                was_up = False
                time.sleep(RETRY_SECONDS)

    def _hear(self, event: dict[str, Any]) -> None:
        if event["type"] == "subscribe":
            for group in list(self.groups):
                self._deliver(group, self._after_gap)
        elif event["type"] == "message":
            speaker, group, message = json.loads(event["data"])
            if speaker != self._name:
                self._deliver(group, message)

    def _deliver(self, group: str, message: Message) -> None:
        if self._sockets_loop and group in self.groups:
            asyncio.run_coroutine_threadsafe(super().group_send(group, message), self._sockets_loop)
