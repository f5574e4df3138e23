"""Telling a conversation's sockets, on any worker, that the database has news."""

import asyncio
import logging
from weakref import WeakSet

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer

from chat.models import Conversation

logger = logging.getLogger(__name__)

_loops: WeakSet[asyncio.AbstractEventLoop] = WeakSet()
"""Those on which this process has had sockets."""


def group_of(conversation: Conversation) -> str:
    return f"clerk.{conversation.pk.hex}"


async def join(conversation: Conversation, channel: str) -> str:
    """Let a socket hear of this conversation. Gives the group, for it to leave."""
    _loops.add(asyncio.get_running_loop())
    await get_channel_layer().group_add(group_of(conversation), channel)
    return group_of(conversation)


def notify_from_thread(conversation: Conversation) -> None:
    """For a job or a command. The layer in memory wakes a socket only from that socket's loop."""
    if loop := next((each for each in list(_loops) if each.is_running()), None):
        asyncio.run_coroutine_threadsafe(notify(conversation), loop)
    else:
        async_to_sync(notify)(conversation)


async def notify(conversation: Conversation, sender: str = "") -> None:
    """A message that is lost loses nothing: the news itself is in the database."""
    if layer := get_channel_layer():
        try:
            await layer.group_send(
                group_of(conversation), {"type": "chat.changed", "sender": sender}
            )
        except Exception:
            logger.warning("The channel layer is not taking messages.", exc_info=True)
