"""Serving the site, in one process or several, and seeing that its jobs are run."""

import errno
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management import CommandError
from django.db import connection

from agentcore import fetch_embedding_model
from shop.operations import sweeper
from shop.sales.search import vectors

MAX_FRAME_BYTES = 1024 * 1024
BACKLOG = 2048
OPTIONS: dict[str, Any] = {
    # The other parser, httptools, would buffer a request's head without end.
    "http": "h11",
    "h11_max_incomplete_event_size": 64 * 1024,
    "log_config": None,
    # It would write paths, and guests' order links are secrets.
    "access_log": False,
    "server_header": False,
    "proxy_headers": False,  # The site reads them itself, under any server.
    # Start-up leaves a context variable for each of Django's URL resolvers, and asgiref would copy
    # all of them at each step between the loop and a thread.
    "reset_contextvars": True,
    "ws_max_size": MAX_FRAME_BYTES,
    # Frames are small, and a compressor for each socket is not.
    "ws_per_message_deflate": False,
    # Longer than proxies keep an idle connection, so that none is closed as it is reused.
    "timeout_keep_alive": 130,
    "timeout_graceful_shutdown": 20,
    "timeout_worker_healthcheck": 60,
}


def serve(host: str, announce: Callable[[], None], workers: int = 1) -> None:
    """Serve until interrupted. `announce` is called once connections are accepted."""
    options: dict[str, Any] = OPTIONS | {
        "app": "shop.project.asgi:warmed_up",
        "factory": True,
        "lifespan": "off",
    }
    # Uvicorn raises the signal again once it has stopped, and that must not skip the cleaning up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with _listen(host) as listener, suppress(KeyboardInterrupt):
        fetch_embedding_model()
        vectors.fetch()
        config = uvicorn.Config(**options, workers=1)
        if workers == 1:
            config.load()
        announce()
        connection.close()
        with sweeper.running():
            if workers == 1:
                uvicorn.Server(config).run([listener])
            else:
                uvicorn.run(**options, fd=listener.fileno(), workers=workers)


def _listen(host: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, settings.PORT), family=family, backlog=BACKLOG)
    except OSError as error:
        what = "Set PORT" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "Check --host"
        raise CommandError(f"Port {settings.PORT} cannot be used ({error}). {what}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
