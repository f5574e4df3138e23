"""What a scripted model can answer."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple[tuple[str, str], ...] = ()
    """Each tool's name, with its arguments as text."""
    wait: float = 0
    """Seconds before the first chunk."""
    delay: float = 0
    """Seconds between chunks. Text comes a word a chunk."""
    usage: tuple[int, int] | None = (100, 10)
    """Input and output tokens, or None to report none."""
    finish: str | None = None
    """Why it ended, such as `length` or `content_filter`."""
    stop_after: int | None = None
    """Chunks to send before the connection is dropped, or held open if it `hangs`."""
    hangs: bool = False
    chunks: Iterable[Any] | None = None
    """Sent instead of the text and calls: bytes as they are, and all else as JSON events."""
    status: int = 200
    """With 0, the connection is closed with no response at all."""
    body: Any = None
    """A whole response instead of a stream: bytes or JSON."""
    headers: Mapping[str, str] = field(default_factory=dict)

    @property
    def words(self) -> list[str]:
        return re.findall(r"\s*\S+\s*", self.text)

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)


def say(text: str, **options: Any) -> Reply:
    """Words, with any of `Reply`'s fields. With none, the text alone will do as a step."""
    return Reply(text, **options)


def call(name: str, arguments: Mapping[str, Any] | str | None = None, /, **named: Any) -> Reply:
    """One tool call. Its arguments are keywords, a dict, or text that need not be JSON."""
    text = arguments if isinstance(arguments, str) else json.dumps({**(arguments or {}), **named})
    return Reply(calls=((name, text),))


def together(*replies: Reply) -> Reply:
    """Several calls, and any words, in one reply."""
    return Reply("".join(r.text for r in replies), tuple(c for r in replies for c in r.calls))


def fail(
    status: int,
    message: str = "Something went wrong.",
    *,
    code: str | None = None,
    headers: Mapping[str, str] | None = None,
    body: Any = None,
) -> Reply:
    """An HTTP error, in OpenAI's format unless you give its `body`."""
    body = body or {"error": {"message": message, "type": "error", "code": code}}
    return Reply(status=status, body=body, headers=headers or {})


def cut(reply: Reply, after: int = 2) -> Reply:
    """The first chunks of a reply, and then a dropped connection."""
    return reply.but(stop_after=after)


def hang(reply: Reply | None = None, after: int | None = None) -> Reply:
    """Silence until the client leaves: from the start, or after the words of `reply`."""
    if reply is None:
        return Reply(stop_after=0, hangs=True)
    return reply.but(stop_after=1 + len(reply.words) if after is None else after, hangs=True)
