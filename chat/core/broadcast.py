"""Telling a conversation's sockets, on any worker, that the database has news."""

import logging

from channels.layers import get_channel_layer

from chat.models import Conversation

logger = logging.getLogger(__name__)


def group_of(conversation: Conversation) -> str:
    return f"clerk.{conversation.pk.hex}"


async def notify(conversation: Conversation, sender: str = "") -> None:
    """A message that is lost loses nothing: the news itself is in the database."""
    if layer := get_channel_layer():
        try:
            await layer.group_send(
                group_of(conversation), {"type": "chat.changed", "sender": sender}
            )
        except Exception:
            logger.warning("The channel layer is not taking messages.", exc_info=True)
