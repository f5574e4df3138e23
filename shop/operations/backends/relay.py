"""Carries the channel layer's messages between processes."""

import json
import logging
import queue
import threading
import time
import uuid
from contextlib import suppress
from typing import Any

from redis import Redis, RedisError

from shop.operations.backends.layer import Layer, Message

logger = logging.getLogger(__name__)

RETRY_SECONDS = 1
#: Messages kept for other processes while Redis is away. Later ones are dropped.
BACKLOG = 10_000


class RelayedLayer(Layer):
    """Two threads carry messages through Redis, so that no socket ever waits for it.

    With channels_redis, a socket cannot open while Redis is away, and so nobody could buy by chat.
    `after_gap` is sent to every channel whenever messages may have been missed.
    """

    def __init__(self, url: str, after_gap: Message) -> None:
        super().__init__()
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

    async def group_send(self, group: str, message: Message) -> None:
        self._deliver(group, message)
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
            for name in list(self._inboxes):
                self._deliver(name, self._after_gap)
        elif event["type"] == "message":
            speaker, name, message = json.loads(event["data"])
            if speaker != self._name:
                self._deliver(name, message)
