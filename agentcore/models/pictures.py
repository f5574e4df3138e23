"""Pictures in a user's message. Each costs as much as a long text, so few are sent, briefly."""

import base64
import mimetypes
import re
from collections.abc import Container, Iterator
from dataclasses import replace
from pathlib import Path

from agentcore.errors import ModelError
from agentcore.history import UserMessage
from agentcore.host import Host
from agentcore.jsontext import tokens
from agentcore.models.wire import Prompt, Said

TURNS = 2
"""A picture goes with its own turn and the next, which often asks about it."""
MOST = 4
TOKENS = 2_000
"""What one is taken to cost until the provider has counted. Its bytes say nothing about that."""

GONE = "(A picture came with this message. It is no longer shown.)"
UNSEEN = "(A picture came with this message. You cannot see it: say so, and ask what it shows.)"

# Servers without vision answer 400, 404 or 500, and agree only in naming what they lack.
_ABOUT_PICTURES = re.compile(r"image|\bvision|multi-?modal", re.IGNORECASE)


def data_url(content: bytes, media_type: str = "image/jpeg") -> str:
    """A picture's file, as `Agent.run` takes it."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def named(picture: str | Path) -> str:
    """What a history holds of a picture. Only a `Path` is ever read from the disk."""
    if isinstance(picture, Path):
        return data_url(picture.read_bytes(), mimetypes.guess_type(picture)[0] or "image/jpeg")
    if not isinstance(picture, str):
        raise TypeError("A picture is a Path or a URL. Turn bytes into a URL with `data_url`.")
    return picture


async def loaded(prompt: Prompt, host: Host, refused: Container[int]) -> Prompt:
    """The prompt with its latest pictures as URLs, and a note in the place of the others.

    `refused` has the hashes of the URLs that this model would not take.
    """
    latest = max((m["turn"] for m in prompt.messages if m["role"] == "user"), default=0)
    messages: list[Said] = []
    room = MOST
    for message in reversed(prompt.messages):
        if message["role"] == "user" and (names := message.get("pictures")):
            wanted = names[:room] if message["turn"] > latest - TURNS else []
            found = [url for name in wanted if (url := await host.picture(name))]
            shown = [url for url in found if hash(url) not in refused]
            room -= len(shown)
            text = message["text"]
            if len(shown) < len(names):
                text += f"\n{UNSEEN if len(shown) < len(found) else GONE}"
            messages.append(
                UserMessage(role="user", turn=message["turn"], text=text, pictures=shown)
            )
        else:
            messages.append(message)
    return replace(prompt, messages=messages[::-1])


def urls(prompt: Prompt) -> Iterator[str]:
    for message in prompt.messages:
        if message["role"] == "user":
            yield from message.get("pictures", ())


def input_tokens(prompt: Prompt, request_bytes: int) -> int:
    """An estimate for a request that was made from this prompt."""
    sizes = [len(url) for url in urls(prompt)]
    return tokens(request_bytes - sum(sizes)) + TOKENS * len(sizes)


def may_have_caused(failure: ModelError) -> bool:
    """Whether a request that had pictures is worth making again without them."""
    return type(failure) is ModelError or bool(_ABOUT_PICTURES.search(str(failure)))
