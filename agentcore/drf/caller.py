"""The person on whose behalf in-process requests are made."""

import io
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from http.cookies import SimpleCookie
from typing import Any, Self
from urllib.parse import unquote_to_bytes

from django.core.handlers.wsgi import WSGIRequest
from django.http import HttpRequest, parse_cookie

# These describe the handshake, or one request, and not the person.
_NOT_CARRIED = (
    "accept-encoding",
    "connection",
    "content-",
    "cookie",
    "idempotency-key",
    "if-",
    "origin",
    "range",
    "sec-",
    "upgrade",
)
# A browser sends these unasked, as it does cookies, so they prove no intent.
_AMBIENT_SCHEMES = {"", "basic", "digest", "negotiate", "ntlm"}
_JAR = SimpleCookie()


@dataclass
class Caller:
    """Where someone connects from and the credentials they brought, as a browser keeps them."""

    headers: dict[str, str] = field(default_factory=dict, repr=False)
    cookies: dict[str, str] = field(default_factory=dict, repr=False)
    scheme: str = "http"
    address: str = ""
    root_path: str = ""
    identity: str | None = None
    """Once set, a request that would run as anyone else raises `IdentityChanged`."""
    meta: dict[str, Any] = field(default_factory=dict)
    """Added to each request's `META`. Unlike a header, no client can forge it."""
    time_zone: tzinfo | None = None
    """As the site's middleware set it, for the latest `run_as_view`."""

    @classmethod
    def from_scope(cls, scope: Mapping[str, Any]) -> Self:
        """The caller of an ASGI connection. Checking its `Origin` is up to you."""
        headers: dict[str, str] = {}
        for raw_name, raw_value in scope["headers"]:
            name, value = raw_name.decode("latin-1").lower(), raw_value.decode("latin-1")
            # WSGI reads `_` as `-`, which would let a client forge a proxy's header.
            if "_" not in name:
                joiner = "; " if name == "cookie" else ","
                headers[name] = headers[name] + joiner + value if name in headers else value
        caller = cls(
            headers=_carried(headers),
            cookies=parse_cookie(headers.get("cookie", "")),
            scheme="https" if scope.get("scheme") in ("https", "wss") else "http",
            address=(scope.get("client") or [""])[0],
            root_path=scope.get("root_path", ""),
        )
        if caller.has_token:
            caller.cookies.clear()
        return caller

    @classmethod
    def from_session(cls, request: HttpRequest) -> Self:
        """The caller of a page, by its cookies: any token is left behind. CSRF is up to you."""
        caller = cls(
            headers=_carried(request.headers),
            cookies=dict(request.COOKIES),
            scheme=request.scheme or "http",
            address=request.META.get("REMOTE_ADDR", ""),
            root_path=request.META.get("SCRIPT_NAME", ""),
        )
        if caller.has_token:
            del caller.headers["authorization"]
        return caller

    @property
    def has_token(self) -> bool:
        scheme = self.headers.get("authorization", "").partition(" ")[0]
        return scheme.lower() not in _AMBIENT_SCHEMES

    def use_token(self, token: str, scheme: str = "Bearer") -> None:
        """Act by this token alone, so that no cookie can stand in once it is revoked."""
        self.headers["authorization"] = f"{scheme} {token}"
        self.cookies.clear()

    def keep(self, cookies: SimpleCookie) -> None:
        """Remember the cookies that a response set, and forget those that it deleted."""
        for name, morsel in cookies.items():
            if morsel["max-age"] == 0:
                self.cookies.pop(name, None)
            else:
                self.cookies[name] = morsel.value

    def request(
        self,
        method: str = "GET",
        target: str = "/",
        headers: Mapping[str, str] | None = None,
        body: bytes = b"",
    ) -> WSGIRequest:
        """A request from this caller. `target` is a percent-encoded path, with any query."""
        path, _, query = target.partition("?")
        own = {name.lower(): value for name, value in (headers or {}).items()}
        sent = own | self.headers | {"accept": "application/json, */*"}
        cookies = parse_cookie(own.get("cookie", "")) | self.cookies
        sent["cookie"] = "; ".join(f"{k}={_JAR.value_encode(v)[1]}" for k, v in cookies.items())
        request = WSGIRequest(
            {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in sent.items()}
            | self.meta
            | {
                "REQUEST_METHOD": method.upper(),
                "SCRIPT_NAME": self.root_path,
                "PATH_INFO": unquote_to_bytes(path).decode("latin-1"),
                "QUERY_STRING": query,
                "CONTENT_TYPE": own.get("content-type", ""),
                "CONTENT_LENGTH": str(len(body)),
                "REMOTE_ADDR": self.address,
                "SERVER_NAME": "localhost",
                "SERVER_PORT": "443" if self.scheme == "https" else "80",
                "SERVER_PROTOCOL": "HTTP/1.1",
                "wsgi.url_scheme": self.scheme,
                "wsgi.input": io.BytesIO(body),
                "wsgi.errors": sys.stderr,
            }
        )
        # No other site can forge a request that never left the process. Django does not document
        # this mark, but a token pair would not hold under CSRF_USE_SESSIONS.
        request.csrf_processing_done = True  # type: ignore[attr-defined]
        return request


def _carried(headers: Mapping[str, str]) -> dict[str, str]:
    return {k.lower(): v for k, v in headers.items() if not k.lower().startswith(_NOT_CARRIED)}
