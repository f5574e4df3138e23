"""A channel layer for the sockets of one process.

Channels' own walks every socket at each message, looking for what has expired, so that a chat turn
costs more with each socket that is open.
"""

import asyncio
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from channels.exceptions import ChannelFull
from channels.layers import BaseChannelLayer

Message = dict[str, Any]


@dataclass
class _Channel:
    messages: asyncio.Queue[Message]
    groups: set[str] = field(default_factory=set)


class LocalLayer(BaseChannelLayer):
    """Nothing expires: a channel lasts as long as its socket's task, which opened it."""

    extensions = ("groups",)

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.channels: dict[str, _Channel] = {}
        self.groups: dict[str, set[str]] = {}

    async def new_channel(self, prefix: str = "specific") -> str:
        name, owner = f"{prefix}.local!{uuid.uuid4().hex}", asyncio.current_task()
        assert owner
        self.channels[name] = _Channel(asyncio.Queue(self.capacity))
        owner.add_done_callback(lambda _owner: self._close(name))
        return name

    async def send(self, channel: str, message: Message) -> None:
        if own := self.channels.get(channel):
            if own.messages.full():
                raise ChannelFull(channel)
            own.messages.put_nowait(dict(message))

    async def receive(self, channel: str) -> Message:
        return await self.channels[channel].messages.get()

    async def group_add(self, group: str, channel: str) -> None:
        self.channels[channel].groups.add(group)
        self.groups.setdefault(group, set()).add(channel)

    async def group_discard(self, group: str, channel: str) -> None:
        self._leave(group, channel)

    async def group_send(self, group: str, message: Message) -> None:
        for channel in list(self.groups.get(group, ())):
            with suppress(ChannelFull):
                await self.send(channel, message)

    def _leave(self, group: str, channel: str) -> None:
        members = self.groups.get(group, set())
        members.discard(channel)
        if not members:
            self.groups.pop(group, None)

    def _close(self, channel: str) -> None:
        for group in self.channels.pop(channel).groups:
            self._leave(group, channel)
