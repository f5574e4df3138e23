"""What happens to every request and socket before anything else sees it."""

import re
import uuid
from collections.abc import Awaitable, Callable
from typing import Any, cast

from django.conf import settings
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from shop.core.rates import subscriber
from shop.operations.logs import request_id

Scope = dict[str, Any]
Event = dict[str, Any]
Receive = Callable[[], Awaitable[Event]]
Send = Callable[[Any], Awaitable[None]]
Application = Callable[[Scope, Receive, Send], Awaitable[None]]

ID_HEADER = b"x-request-id"
GOOD_ID = re.compile(rb"[\w-]{8,64}")


def identified(application: Application) -> Application:
    """Give the request an id, or keep its proxy's, and settle which address it counts against."""

    async def run(scope: Scope, receive: Receive, send: Send) -> None:
        given = dict(scope.get("headers", ())).get(ID_HEADER, b"")
        name = given if GOOD_ID.fullmatch(given) else uuid.uuid4().hex.encode()

        async def send_with_id(event: Event) -> None:
            if event["type"] in ("http.response.start", "websocket.accept"):
                event = {**event, "headers": [*event.get("headers", ()), (ID_HEADER, name)]}
            await send(event)

        if client := scope.get("client"):
            scope = {**scope, "client": (subscriber(client[0]), client[1])}
        request_id.set(name.decode())
        await application(scope, receive, send_with_id)

    # Anyone could claim any address, and so dodge a guest's limits, unless a proxy is named.
    return cast(Application, ProxyHeadersMiddleware(cast(Any, run), settings.FORWARDED_ALLOW_IPS))
