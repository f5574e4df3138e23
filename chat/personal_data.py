"""A user's chats, for a site that lets people export and erase their data."""

from typing import Any

from chat.models import Conversation


def export(user: Any) -> list[dict[str, Any]]:
    """Each conversation as it was shown, and as the model was told of it."""
    conversations = Conversation.objects.filter(user=user).order_by("created")
    return [
        {
            "started": each.created,
            "transcript": [entry.frame for entry in each.entries.order_by("pk")],
            "sent_to_the_model": [memory.message for memory in each.memories.order_by("pk")],
        }
        for each in conversations
    ]


def erase(user: Any) -> None:
    """Delete the user's conversations, and with them all that hangs from one."""
    Conversation.objects.filter(user=user).delete()
