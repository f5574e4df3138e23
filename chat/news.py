"""Telling a conversation of something that happened outside it, such as a payment."""

import uuid
from functools import partial
from typing import Any

from django.db import transaction
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe

from chat import conversations
from chat.core import broadcast
from chat.models import Approval, Conversation


@transaction.atomic
def tell(
    conversation: uuid.UUID | str, key: str, message: str, *, card: str = "", data: Any = None
) -> bool:
    """Add `message` to a conversation, once for each `key`, and say whether it was added.

    It is unread until the person has seen it. `card` names a template in `cards/` that is shown in
    its place, with `data`. Earlier cards marked `data-clerk-until="KEY"` leave the screen.
    """
    if not Conversation.lock(conversation):
        return False
    found = Conversation.objects.get(pk=conversation)
    told = found.entries.filter(turn=None).values_list("frame", flat=True)
    if any(frame.get("news") == key for frame in told):
        return False
    frame = {"type": "notice", "code": "news", "news": key, "message": message}
    if card:
        body = render_to_string(f"cards/{card}.html", {"data": data, "message": message})
        frame["html"] = render_to_string("chat/result.html", {"body": mark_safe(body)})
    conversations.record(found, frame)
    # In the middle of a turn, the model would take it for its own last reply and stop there.
    if not (found.busy or found.approvals.filter(state__in=Approval.UNSETTLED).exists()):
        said = f"(Told by the site) {message}"
        last = conversations.last_turn(found)
        conversations.remember(found, last, {"role": "assistant", "text": said})
    transaction.on_commit(partial(broadcast.notify_from_thread, found))
    return True
