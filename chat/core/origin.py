"""Tells a site's view whether the clerk made its request, or has lately helped its visitor."""

from datetime import timedelta
from uuid import UUID

from django.http import HttpRequest
from django.utils import timezone

from agentcore.drf import Caller, guest_id
from chat.models import Conversation, Outcome

HELP_LASTS = timedelta(days=1)

# A client's headers all reach `META` behind `HTTP_`, so it cannot set this.
_CONVERSATION = "chat.conversation"


def mark_chat(caller: Caller, conversation: Conversation) -> None:
    caller.meta[_CONVERSATION] = conversation.pk


def conversation_of(request: HttpRequest) -> UUID | None:
    """The conversation in which the request was made."""
    return request.META.get(_CONVERSATION)


def helped_in(request: HttpRequest) -> UUID | None:
    """The conversation in which the clerk last answered this visitor, if it did so lately."""
    lately = Outcome.objects.filter(answered__gt=timezone.now() - HELP_LASTS)
    if request.user.is_authenticated:
        own = lately.filter(conversation__user=request.user.pk)
    elif guest := guest_id(request):
        own = lately.filter(conversation__guest=guest)
    else:
        return None
    return own.order_by("-answered").values_list("conversation", flat=True).first()
