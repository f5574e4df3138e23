"""A user's chats, for a site that lets people export and erase their data."""

from typing import Any

from chat.models import Conversation, Spend


def export(user: Any) -> list[dict[str, Any]]:
    """Each conversation as it was shown, as the model was told of it, and as it was traced."""
    conversations = Conversation.objects.filter(user=user).order_by("created")
    return [
        {
            "started": each.created,
            "asked_staff_about": each.handoff_summary,
            "transcript": [entry.frame for entry in each.entries.order_by("pk")],
            "sent_to_the_model": [memory.message for memory in each.memories.order_by("pk")],
            "ratings": list(each.ratings.order_by("created").values("turn", "helpful", "created")),
            "traces": list(
                each.traces.order_by("started").values("id", "started", "outcome", "record")
            ),
        }
        for each in conversations
    ]


def erase(user: Any) -> None:
    """Delete the user's conversations, and with them all that hangs from one."""
    Conversation.objects.filter(user=user).delete()
    Spend.objects.filter(scope=f"user {user.pk}").delete()
