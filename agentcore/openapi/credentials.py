"""A source's secrets: where they go in a request, and how they are kept out of its results."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from agentcore.errors import SourceError
from agentcore.redaction import redact, spellings

_PUBLIC_HEADERS = ("accept", "accept-language", "content-type", "user-agent")
_PUBLIC_WORDS = ("version", "lang", "language", "locale", "region", "currency", "format")


@dataclass(frozen=True, repr=False)
class Credentials:
    headers: dict[str, str] = field(default_factory=dict)
    query: dict[str, str] = field(default_factory=dict)

    def with_schemes(
        self, secrets: Mapping[str, str], schemes: Mapping[str, Mapping[str, Any]]
    ) -> "Credentials":
        """Place each secret where the document's security scheme of that name says."""
        headers, query = dict(self.headers), dict(self.query)
        for name, secret in secrets.items():
            if name not in schemes:
                known = ", ".join(schemes) or "none"
                raise SourceError(f"The document has no security scheme {name}. It has: {known}.")
            scheme = schemes[name]
            kind = str(scheme.get("scheme") or scheme.get("type")).lower()
            if kind == "basic":
                headers["Authorization"] = f"Basic {base64.b64encode(secret.encode()).decode()}"
            elif kind != "apikey":
                headers["Authorization"] = f"Bearer {secret}"
            elif scheme.get("in") == "cookie":
                cookies = (headers.get("Cookie"), f"{scheme.get('name')}={secret}")
                headers["Cookie"] = "; ".join(filter(None, cookies))
            else:
                (query if scheme.get("in") == "query" else headers)[str(scheme.get("name"))] = (
                    secret
                )
        return Credentials(headers, query)

    def __post_init__(self) -> None:
        # An HTTP library's own complaint would quote the value.
        for name, value in self.headers.items():
            if not (value.isascii() and value.isprintable()) or value != value.strip():
                raise SourceError(f"The {name} header must be one line of ASCII, with no padding.")

    def redact(self, content: bytes) -> bytes:
        return redact(content, self._spellings)

    @cached_property
    def _spellings(self) -> list[bytes]:
        secrets = set()
        for name, value in (*self.headers.items(), *self.query.items()):
            if name.lower() == "cookie":
                secrets |= {cookie.partition("=")[2] for cookie in value.split("; ")}
            elif name.lower() == "authorization":
                secrets.add(value.rpartition(" ")[2])
            elif not _is_public(name):
                secrets.add(value)
        return spellings(secrets)


def _is_public(name: str) -> bool:
    # Only its end says what a name holds: `X-Region-Key` is a key.
    return name.lower() in _PUBLIC_HEADERS or name.lower().endswith(_PUBLIC_WORDS)
