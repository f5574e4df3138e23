"""Log lines: plain for a person or JSON for a program, with the request's id and no secrets."""

import json
import logging
import os
import re
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import cached_property
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.urls import Resolver404, resolve

from shop.giftcards import codes

#: Set for as long as a request or a socket is being served.
request_id = ContextVar("request_id", default="")

HIDDEN = "[hidden]"
FIELDS = ("method", "route", "status", "ms", "client")
# A shorter password, such as "shop", would blank out ordinary words.
SHORTEST_SECRET = 8
SECRET_NAME = re.compile(r"(KEY|SECRET|PASSWORD|TOKEN)$")
SECRET_TEXT = re.compile(
    r"(?P<before>://[^\s/:@]*:)[^\s/]+(?=@)"  # a password in an address
    r"|(?P<link>/(?:orders/link|password/reset/key|confirm-email|payments/return|invitations"
    r"|unsubscribe|(?<!v1/)stock-alerts)/"
    r"|Bearer )"
    r"[^\s'\"]+"
)


def route_of(path: str) -> str:
    """The pattern that a path matches. The path itself can be a secret, like an order link."""
    with suppress(Resolver404):
        return f"/{resolve(path).route}"
    first, _, rest = path.lstrip("/").partition("/")
    return f"/{first[:20]}{'/...' if rest else ''}"


class Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        tag = f" [{request_id.get()}]" if request_id.get() else ""
        head = f"{record.levelname} {record.name}{tag}: {self.message(record)}"
        return "\n".join(filter(None, [head, self.traceback(record)]))

    def message(self, record: logging.LogRecord) -> str:
        return self._hide(record.getMessage(), record)

    def traceback(self, record: logging.LogRecord) -> str:
        return self._hide(self.formatException(record.exc_info), record) if record.exc_info else ""

    def _hide(self, text: str, record: logging.LogRecord) -> str:
        request = getattr(record, "request", None)
        if isinstance(request, HttpRequest) and request.path.count("/") > 1:
            # Django names the path in its own messages, with what is not ASCII escaped.
            for path in (request.path, request.path.encode("unicode_escape").decode()):
                text = text.replace(path, route_of(request.path_info))
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        text = re.sub(codes.IN_TEXT, HIDDEN, text)
        return SECRET_TEXT.sub(lambda found: (found["before"] or found["link"]) + HIDDEN, text)

    @cached_property
    def _secrets(self) -> list[str]:
        found = {str(settings.SECRET_KEY), settings.STRIPE_SECRET_KEY}
        options = settings.STORAGES["default"].get("OPTIONS", {})
        for name, value in (os.environ | options).items():
            if SECRET_NAME.search(name.upper()):
                found.add(str(value).strip())
            elif name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL"):
                found.add(unquote(urlsplit(value).password or ""))
        return sorted((each for each in found if len(each) >= SHORTEST_SECRET), key=len)[::-1]


class Json(Plain):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": self.message(record),
            "request_id": request_id.get(),
            "pid": record.process,
            **{name: getattr(record, name, "") for name in FIELDS},
            "traceback": self.traceback(record),
        }
        return json.dumps({key: value for key, value in line.items() if value != ""}, default=str)
