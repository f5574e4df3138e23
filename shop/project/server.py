"""One process that serves the site and does its due work."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from django.utils.module_loading import import_string

from chat.startup import warm_up
from shop.project.sweeper import sweeping

MAX_FRAME_BYTES = 1024 * 1024


def serve(host: str, announce: Callable[[], None]) -> None:
    """Serve until interrupted. `announce` is called once connections are accepted."""
    config = uvicorn.Config(
        import_string(settings.ASGI_APPLICATION),
        lifespan="off",
        log_config=None,
        # Guests' order links are secrets, and stay out of logs.
        access_log=False,
        # Anyone could claim any address, and so dodge a guest's limits, unless a proxy is named.
        proxy_headers="FORWARDED_ALLOW_IPS" in os.environ,
        ws_max_size=MAX_FRAME_BYTES,
        timeout_graceful_shutdown=10,
    )
    warm_up()
    connection.close()
    try:
        listener = socket.create_server((host, settings.PORT), backlog=config.backlog)
    except OSError as error:
        raise CommandError(f"Port {settings.PORT} cannot be used ({error}). Set PORT.") from None
    with listener, sweeping(), suppress(KeyboardInterrupt):
        announce()
        uvicorn.Server(config).run([listener])
