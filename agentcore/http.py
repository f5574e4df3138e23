"""HTTP as plain data, so that anything can carry a request: a socket, or Django in-process."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Request:
    """A request with no host and no credentials: both are the sender's to add."""

    method: str
    path: str
    """The operation's path, filled in and percent-encoded."""
    query: str = ""
    """Percent-encoded, without the `?`."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """Includes `Content-Type` when there is a body."""
    body: bytes = b""

    @property
    def target(self) -> str:
        return f"{self.path}?{self.query}" if self.query else self.path


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""


Sender = Callable[[Request], Awaitable[Response]]
