"""A user's chats, for a site that lets people export and erase their data."""

import base64
import re
from typing import Any

from django.db.models import Exists, OuterRef

from agentcore import data_url
from chat.core.mail import email_of
from chat.models import Conversation, Entry, Memory, Spend, Trace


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
            "photos": {
                str(pk): data_url(bytes(content))
                for pk, content in each.photos.order_by("created").values_list("pk", "large")
            },
            "files_not_sent": [
                {"name": name, "base64": base64.b64encode(content).decode()}
                for name, content in each.uploads.order_by("created").values_list("name", "content")
            ],
            "traces": [_traced(trace) for trace in each.traces.order_by("started")],
        }
        for each in conversations
    ]


def export_calls(user: Any) -> list[dict[str, Any]]:
    """The traces of what the user's own assistants did over MCP."""
    return [_traced(trace) for trace in Trace.objects.filter(user=user).order_by("started")]


def _traced(trace: Trace) -> dict[str, Any]:
    """Without the provider's address and its reasons for failing, which are the site's affair."""
    for span in (trace.record["turn"], *trace.record["spans"]):
        for name in ("host", "port"):
            span.get("facts", {}).pop(name, None)
        if span.get("error", "").startswith("model_"):
            span["error"] = "model"
            span.get("content", {}).pop("problem", None)
    return {name: getattr(trace, name) for name in ("id", "started", "outcome", "record")}


def erase(user: Any) -> None:
    """Delete the user's conversations, and those in which staff were shown who they are."""
    Conversation.objects.filter(user=user).delete()
    Trace.objects.filter(user=user).delete()
    if address := email_of(user):
        # Whole, because the model's replies may tell of them in any words.
        whole_address = rf"(^|[^a-z0-9._+-]|\\n){re.escape(address)}"
        own = {"conversation": OuterRef("pk")}
        shown = Entry.objects.filter(**own, frame__iregex=whole_address)
        told = Memory.objects.filter(**own, message__iregex=whole_address)
        Conversation.objects.filter(Exists(shown) | Exists(told), for_staff=True).delete()
    Spend.objects.filter(scope=f"user {user.pk}").delete()
