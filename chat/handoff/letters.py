"""A message for staff that comes from a site's own form, and not through the chat."""

from django.db import transaction
from django.http import HttpRequest
from django.utils.text import Truncator

from agentcore.drf import guest_id
from chat import conversations
from chat.handoff import requests
from chat.models import Conversation

SUMMARY_CHARACTERS = 300
NAME_CHARACTERS = 100


@transaction.atomic
def deliver(request: HttpRequest, text: str, *, email: str = "", name: str = "") -> Conversation:
    """Put it in the inbox, as a conversation that waits. The caller limits the rate.

    `email` is where a guest wants the reply, and `name` is what they call themselves.
    """
    if request.user.is_authenticated:
        conversation = Conversation.objects.create(user=request.user, is_letter=True)
    else:
        conversation = Conversation.objects.create(
            guest=guest_id(request, create=True),
            name=" ".join(name.split())[:NAME_CHARACTERS],
            is_letter=True,
        )
        requests.leave_address(conversation, email)
    conversations.record(conversation, {"type": "said", "text": text})
    conversations.remember(conversation, 1, {"role": "user", "text": text, "turn": 1})
    requests.ask_for_staff(request, conversation, Truncator(text).chars(SUMMARY_CHARACTERS))
    return conversation
