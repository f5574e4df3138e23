"""The frames that a client may send. docs/reference/websocket.md describes them."""

import json
import re
import uuid
from typing import Annotated, Any, Literal

from django.utils.translation import gettext as _
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError
from pydantic_core import from_json

from chat.conf import config
from chat.errors import Refusal

Name = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]


class _Frame(BaseModel):
    model_config = ConfigDict(frozen=True)


class Message(_Frame):
    type: Literal["message"]
    text: str
    page: Annotated[str, Field(max_length=500)] = ""
    rows: Annotated[dict[Name, Name], Field(max_length=20)] = {}
    """For guided mode: the id of what the page shows, by the name of the tool that lists such."""


class Call(_Frame):
    """Run a tool, or open its form. `fields` are a form's own names and values, in its order."""

    type: Literal["call", "form"]
    tool: Name
    arguments: dict[str, Any] | None = None
    layout: Annotated[str, Field(pattern=r"^[a-z0-9_]{0,60}$")] = ""
    fields: list[tuple[Name, str]] | None = None


class Verdict(_Frame):
    type: Literal["approve", "reject", "edit"]
    id: Name


class Signal(_Frame):
    type: Literal["cancel", "ping", "take_back"]


class Auth(_Frame):
    type: Literal["auth"]
    token: Annotated[str, Field(pattern=r"^[!-~]+$", repr=False)]


class Listing(_Frame):
    type: Literal["list"]
    offset: Annotated[int, Field(ge=0, le=1_000_000)] = 0


class Delete(_Frame):
    type: Literal["delete"]
    id: Name


class Rate(_Frame):
    type: Literal["rate"]
    turn: uuid.UUID
    helpful: bool | None


class Contact(_Frame):
    type: Literal["contact"]
    email: Annotated[str, Field(max_length=254)]


class Seen(_Frame):
    type: Literal["seen"]
    seq: Annotated[int, Field(ge=0, lt=2**63)]


Chore = Listing | Delete | Rate | Contact | Seen
Incoming = Message | Call | Verdict | Signal | Auth | Chore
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
    if not text:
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
