"""A log line for each request that comes over HTTP. The clerk's own calls are in its traces."""

import logging
import time

from shop.operations.logs import route_of
from shop.operations.serving.edge import Application, Event, Receive, Scope, Send

logger = logging.getLogger("shop.requests")

#: As nginx logs a request whose client left before the answer.
CLIENT_LEFT = 499


def logged(application: Application) -> Application:
    async def run(scope: Scope, receive: Receive, send: Send) -> None:
        began, is_answered = time.perf_counter(), False

        async def answer(event: Event) -> None:
            nonlocal is_answered
            if event["type"] == "http.response.start":
                is_answered = True
                _log(scope, event["status"], began)
            await send(event)

        await application(scope, receive, answer)
        if not is_answered:
            _log(scope, CLIENT_LEFT, began)

    return run


def _log(scope: Scope, status: int, began: float) -> None:
    if logger.isEnabledFor(logging.INFO) and (scope["path"], status) != ("/healthz", 200):
        fields = {
            "method": scope["method"],
            "route": route_of(scope["path"].removeprefix(scope.get("root_path", ""))),
            "status": status,
            "ms": round((time.perf_counter() - began) * 1000, 1),
            "client": (scope.get("client") or [""])[0],
        }
        logger.info("%(method)s %(route)s %(status)s in %(ms)s ms", fields, extra=fields)
