"""The channel layer: queues in this process, joined to other processes by Redis if there is one.

With channels_redis, a socket cannot open while Redis is away, and so nobody could buy by chat.
Channels' own in-memory layer walks every socket for each message, and is not safe across threads.
"""

import asyncio
import json
import logging
import queue
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from channels.layers import BaseChannelLayer
from redis import Redis, RedisError

logger = logging.getLogger(__name__)

Message = dict[str, Any]

RETRY_SECONDS = 1
#: Messages kept for other processes while Redis is away. Later ones are dropped.
BACKLOG = 10_000


@dataclass(eq=False)
class Inbox:
    loop: asyncio.AbstractEventLoop
    messages: asyncio.Queue[Message]
    groups: set[str] = field(default_factory=set)

    def put(self, message: Message) -> None:
        with suppress(asyncio.QueueFull):
            self.messages.put_nowait(message)


class Layer(BaseChannelLayer):
    """`after_gap` is sent to every channel whenever messages may have been missed."""

    extensions = ["groups"]

    def __init__(self, url: str = "", after_gap: Message | None = None) -> None:
        super().__init__()
        self._after_gap = after_gap
        self._inboxes: dict[str, Inbox] = {}
        self._groups: dict[str, set[Inbox]] = {}
        self._lock = threading.Lock()
        self._relay = Relay(url, self._deliver, self._catch_up) if url else None

    async def new_channel(self, prefix: str = "specific.") -> str:
        """A channel that lasts as long as the task that asks for it."""
        name = f"{prefix}{uuid.uuid4().hex}"
        with self._lock:
            self._inboxes[name] = Inbox(asyncio.get_running_loop(), asyncio.Queue(self.capacity))
        if task := asyncio.current_task():
            task.add_done_callback(lambda _task: self._forget(name))
        return name

    async def receive(self, channel: str) -> Message:
        return await self._inboxes[channel].messages.get()

    async def send(self, channel: str, message: Message) -> None:
        await self.group_send(channel, message)

    async def group_send(self, group: str, message: Message) -> None:
        self._deliver(group, message)
        if self._relay:
            self._relay.publish(group, message)

    async def group_add(self, group: str, channel: str) -> None:
        with self._lock:
            inbox = self._inboxes[channel]
            inbox.groups.add(group)
            self._groups.setdefault(group, set()).add(inbox)

    async def group_discard(self, group: str, channel: str) -> None:
        with self._lock:
            if inbox := self._inboxes.get(channel):
                self._leave(group, inbox)

    def _forget(self, channel: str) -> None:
        with self._lock:
            inbox = self._inboxes.pop(channel)
            for group in list(inbox.groups):
                self._leave(group, inbox)

    def _leave(self, group: str, inbox: Inbox) -> None:
        inbox.groups.discard(group)
        self._groups.get(group, set()).discard(inbox)
        if not self._groups.get(group):
            self._groups.pop(group, None)

    def _deliver(self, name: str, message: Message) -> None:
        with self._lock:
            own = self._inboxes.get(name)
            for inbox in [own] if own else self._groups.get(name, ()):
                with suppress(RuntimeError):  # Its loop has closed.
                    inbox.loop.call_soon_threadsafe(inbox.put, dict(message))

    def _catch_up(self) -> None:
        if self._after_gap:
            for name in list(self._inboxes):
                self._deliver(name, self._after_gap)


class Relay:
    """Two threads that carry messages through Redis, so that no sender ever waits for it."""

    def __init__(
        self, url: str, deliver: Callable[[str, Message], None], subscribed: Callable[[], None]
    ) -> None:
        self._redis = Redis.from_url(
            url, socket_timeout=5, socket_connect_timeout=5, health_check_interval=10
        )
        # Unlike keys, a topic is shared by all of a server's databases.
        self._topic = f"shop:layer:{self._redis.get_connection_kwargs().get('db', 0)}"
        self._name = uuid.uuid4().hex
        self._deliver, self._subscribed = deliver, subscribed
        self._outgoing: queue.Queue[str] = queue.Queue(BACKLOG)
        for work in (self._speak, self._listen):
            threading.Thread(target=work, name="channel-layer", daemon=True).start()

    def publish(self, name: str, message: Message) -> None:
        with suppress(queue.Full):
            self._outgoing.put_nowait(json.dumps([self._name, name, message]))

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
            self._subscribed()
        elif event["type"] == "message":
            speaker, name, message = json.loads(event["data"])
            if speaker != self._name:
                self._deliver(name, message)
