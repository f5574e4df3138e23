"""Files for a tool's arguments. Frames, approvals and the model hold only a file's handle."""

import base64
import re
from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import Any
from urllib.parse import quote

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from agentcore import Arguments, Tool
from chat.conf import config
from chat.core.errors import NotFound, Refusal
from chat.models import Conversation, Upload

LASTS = timedelta(days=1)
_HANDLE = re.compile(r"upload:([0-9a-f]{32})/(.+)")
_MEDIA_TYPE = re.compile(r"[\w.+-]{1,100}/[\w.+-]{1,100}", re.ASCII)


def is_file(schema: dict[str, Any]) -> bool:
    return "binary" in (schema.get("format"), schema.get("items", {}).get("format"))


def taken_by(tool: Tool) -> list[str]:
    return [name for name, part in tool.schema.get("properties", {}).items() if is_file(part)]


def name_in(handle: object) -> str:
    match = _HANDLE.fullmatch(handle) if isinstance(handle, str) else None
    return match[2] if match else ""


@transaction.atomic
def keep(conversation: Conversation, name: str, content_type: str, content: bytes) -> str:
    """Store a file, and give its handle."""
    if not Conversation.lock(conversation.pk):
        raise NotFound(_("There is no such conversation."))
    if conversation.uploads.count() >= (most := config().limits.files_per_conversation):
        raise Refusal(_("A conversation can have up to %d files that are not sent yet.") % most)
    upload = conversation.uploads.create(
        name="".join(filter(str.isprintable, name))[-255:] or "file",
        content_type=content_type if _MEDIA_TYPE.fullmatch(content_type) else "",
        content=content,
    )
    return f"upload:{upload.pk.hex}/{upload.name}"


def handles(tool: Tool, arguments: Arguments) -> Iterator[str]:
    for name in taken_by(tool):
        value = arguments.get(name)
        yield from filter(name_in, value if isinstance(value, list) else [value])


def attached(conversation: Conversation, tool: Tool, arguments: Arguments) -> Arguments:
    """With each handle replaced by its file, as a data URL."""

    def file(handle: Any) -> Any:
        if not (match := _HANDLE.fullmatch(str(handle))):
            return handle
        # By its name too, since that is what the approval showed.
        if not (upload := conversation.uploads.filter(pk=match[1], name=match[2]).first()):
            raise NotFound(_("That file is no longer here. Please choose it again."))
        content = base64.b64encode(upload.content).decode()
        return f"data:{upload.content_type};name={quote(upload.name, safe='')};base64,{content}"

    return arguments | {n: _each(file, arguments[n]) for n in taken_by(tool) if n in arguments}


def forget(conversation: Conversation, sent: list[str]) -> None:
    ids = [match[1] for match in map(_HANDLE.fullmatch, sent) if match]
    conversation.uploads.filter(pk__in=ids).delete()


def forget_old() -> None:
    Upload.objects.filter(created__lt=timezone.now() - LASTS).delete()


def _each(change: Callable[[Any], Any], value: Any) -> Any:
    return [change(each) for each in value] if isinstance(value, list) else change(value)
