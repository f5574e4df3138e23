"""Reads a socket's text as a frame, or says what is wrong with it."""

import json
import re
from typing import Annotated, Any

from django.utils.translation import gettext as _
from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import from_json

from chat.conf import config
from chat.core.errors import Refusal
from chat.turns.frames import Incoming, Message

_incoming: TypeAdapter[Incoming] = TypeAdapter(Annotated[Incoming, Field(discriminator="type")])

ANSWERED = (
    *("message", "call", "form", "approve", "reject", "edit", "take_back"),
    *("list", "delete", "rate", "contact"),
)
_LOOKS_ANSWERED = re.compile(rf'"type"\s*:\s*"({"|".join(ANSWERED)})"')


class BadFrame(Refusal):
    code = "bad_frame"

    def __init__(self, message: str, *, owed_done: bool = False) -> None:
        super().__init__(message)
        self.owed_done = owed_done


def parse(text: str | None) -> Incoming:
    limits = config().limits
    if text is None:
        raise BadFrame(_("A frame must be text, not binary."))
    if len(text) > limits.frame_bytes or len(text.encode()) > limits.frame_bytes:
        message = _("That is too long. A frame can have up to %d bytes.") % limits.frame_bytes
        raise BadFrame(message, owed_done=bool(_LOOKS_ANSWERED.search(text)))
    too_deep = _("A frame can be nested up to %d levels deep.") % limits.frame_depth
    try:
        data = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        if "recursion limit" in str(error):
            raise BadFrame(too_deep, owed_done=bool(_LOOKS_ANSWERED.search(text))) from None
        owed_done = _lax_type(text) in ANSWERED
        raise BadFrame(_("A frame must be valid JSON."), owed_done=owed_done) from None
    if not isinstance(data, dict) or not isinstance(data.get("type"), str):
        raise BadFrame(_('A frame must be a JSON object with a "type".'))
    owed_done = data["type"] in ANSWERED
    if _deeper_than(data, limits.frame_depth):
        raise BadFrame(too_deep, owed_done=owed_done)
    try:
        frame = _incoming.validate_python(data)
    except ValidationError as error:
        raise BadFrame(_explain(error), owed_done=owed_done) from None
    return _tidy(frame) if isinstance(frame, Message) else frame


def _lax_type(text: str) -> object:
    """Clients' own encoders write NaN and half an emoji, and then they wait for their `done`."""
    try:
        return json.loads(text)["type"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def _tidy(message: Message) -> Message:
    most = config().limits.message_characters
    text = message.text.replace("\0", "").strip()
    if not (text or message.photos):
        raise BadFrame(_("The message is empty."), owed_done=True)
    if len(text) > most:
        sentence = _("That message is too long. Please keep it to %d characters.") % most
        raise BadFrame(sentence, owed_done=True)
    return message.model_copy(update={"text": text, "page": " ".join(message.page.split())})


def _explain(error: ValidationError) -> str:
    fault = error.errors()[0]
    if fault["type"] == "union_tag_invalid":
        return _("Unknown type of frame. The types are %s.") % str(fault["ctx"]["expected_tags"])
    return f"{'.'.join(map(str, fault['loc'][1:]))}: {fault['msg']}."


def _deeper_than(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(child, levels - 1) for child in children)
