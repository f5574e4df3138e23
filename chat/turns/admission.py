"""Letting a caller in: finding out who they are, and opening their conversation."""

from django.http import HttpRequest

from agentcore.drf import Caller, guest_id, identity_of, require_identity, run_as_view
from chat import conversations
from chat.budgets import rates
from chat.conf import config
from chat.core import origin, visitors
from chat.core.visitors import Visitor
from chat.models import Conversation


def identify(caller: Caller, *, starting: bool) -> Visitor:
    """Find out who a new socket belongs to, and hold its calls to that person from now on."""

    def in_request(request: HttpRequest) -> Visitor:
        signed = visitors.sign_in(caller, request)
        visitor = Visitor.of(signed)
        (rates.count_conversation if starting else rates.count_action)(visitor)
        if visitor.user is None:
            guest_id(request, create=True)
            visitor = Visitor.of(signed)
        caller.identity = identity_of(signed)
        return visitor

    return run_as_view(caller, in_request)


def renew(caller: Caller, visitor: Visitor, token: str) -> Visitor:
    """Go on with a newer token, which must name the same person."""
    rates.count_action(visitor)
    caller.use_token(token, config().token_scheme)
    return run_as_view(
        caller, lambda request: Visitor.of(require_identity(request, caller.identity or ""))
    )


def enter(caller: Caller, visitor: Visitor, conversation_id: str, for_staff: bool) -> Conversation:
    """Resume a conversation, or start one."""
    if for_staff:
        visitors.require_staff(visitor)
    if conversation_id:
        conversation = conversations.reopen(visitor, conversation_id)
        if conversation.for_staff:
            visitors.require_staff(visitor)
    else:
        conversation = conversations.start(visitor, for_staff=for_staff)
    caller.headers[conversations.HEADER] = str(conversation.pk)
    origin.mark_chat(caller, conversation)
    return conversation
