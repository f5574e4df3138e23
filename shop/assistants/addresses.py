"""The addresses in the flow: the shop's own, and those that an assistant may name."""

import re
from urllib.parse import urlsplit

from django.http import HttpRequest

MCP_PATH = "/mcp"
LOOPBACK = ("localhost", "127.0.0.1", "::1")

# Narrow, so that a browser cannot read another host in one than the customer was shown.
_PORT_AND_REST = r"(:(?P<port>\d{1,5}))?([/?][\w.~%!$&'()*+,;=:@/?-]*)?"
_RETURN = re.compile(
    rf"(https://[a-z0-9.-]+|http://(localhost|127\.0\.0\.1|\[::1\])){_PORT_AND_REST}",
    re.ASCII | re.IGNORECASE,
)


def issuer(request: HttpRequest) -> str:
    return f"{request.scheme}://{request.get_host()}"


def audience(request: HttpRequest) -> str:
    """What every token is for."""
    return issuer(request) + MCP_PATH


def is_own(request: HttpRequest, resource: str) -> bool:
    """Whether a client's `resource` means this shop. Some name only the origin."""
    return resource.lower().removesuffix("/").removesuffix(MCP_PATH) == issuer(request).lower()


def is_safe_return(uri: str) -> bool:
    """MCP's specification allows https, and the customer's own computer."""
    found = _RETURN.fullmatch(uri)
    return bool(found and len(uri) <= 500 and int(found["port"] or 0) < 2**16)


def is_document(client_id: str) -> bool:
    if not (client_id.startswith("https://") and is_safe_return(client_id)):
        return False
    path = urlsplit(client_id).path
    return bool(path) and not {".", ".."} & set(path.split("/"))


def host_of(uri: str) -> str:
    """Empty for the customer's own computer."""
    host = urlsplit(uri).hostname or ""
    return "" if host in LOOPBACK else host
