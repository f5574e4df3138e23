"""The channel layer of one process.

Channels' own in-memory layer walks every socket for each message, and is not safe across threads.
"""

import asyncio
import threading
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from channels.layers import BaseChannelLayer

Message = dict[str, Any]


@dataclass(eq=False)
class Inbox:
    loop: asyncio.AbstractEventLoop
    messages: asyncio.Queue[Message]
    groups: set[str] = field(default_factory=set)

    def put(self, message: Message) -> None:
        with suppress(asyncio.QueueFull):
            self.messages.put_nowait(message)


class Layer(BaseChannelLayer):
    extensions = ["groups"]

    def __init__(self) -> None:
        super().__init__()
        self._inboxes: dict[str, Inbox] = {}
        self._groups: dict[str, set[Inbox]] = {}
        self._lock = threading.Lock()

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
