"""A message for staff that comes from a site's own form, and not through the chat."""

from django.db import transaction
from django.http import HttpRequest
from django.utils.text import Truncator

from agentcore.drf import guest_id
from chat import conversations
from chat.handoff import requests
from chat.models import Conversation

SUMMARY_CHARACTERS = 300


@transaction.atomic
def deliver(request: HttpRequest, text: str, *, email: str = "", label: str = "") -> Conversation:
    """Put it in the inbox, as a conversation that waits. The caller limits the rate.

    `email` is where a guest wants the reply. Staff see `label` before the message's start.
    """
    if request.user.is_authenticated:
        conversation = Conversation.objects.create(user=request.user)
    else:
        conversation = Conversation.objects.create(guest=guest_id(request, create=True))
        requests.leave_address(conversation, email)
    conversations.record(conversation, {"type": "said", "text": text})
    conversations.remember(conversation, 1, {"role": "user", "text": text, "turn": 1})
    start = Truncator(text).chars(SUMMARY_CHARACTERS)
    requests.ask_for_staff(request, conversation, f"{label}: {start}" if label else start)
    return conversation
