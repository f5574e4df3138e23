"""The thread that does the shop's due work inside the server."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.core.management import call_command
from django.db import connection

from chat.conversations import purge_expired
from shop.carts.services import forget_old_guests
from shop.core import due
from shop.core.idempotency import forget_old_keys

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 0.5
TIDY_SECONDS = 3600


def tidy() -> None:
    """Delete what has expired."""
    forget_old_keys()
    forget_old_guests()
    purge_expired()
    call_command("clearsessions")


@contextmanager
def sweeping() -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=_sweep_until, args=[stop], name="sweeper", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(timeout=10)


def _sweep_until(stop: threading.Event) -> None:
    tidy_at = 0.0
    while not stop.is_set():
        if time.monotonic() >= tidy_at:
            tidy_at = time.monotonic() + TIDY_SECONDS
            _survive(tidy)
        if not _survive(due.sweep):
            stop.wait(PAUSE_SECONDS)
    connection.close()


def _survive(work: Callable[[], object]) -> object:
    try:
        return work()
    except Exception:
        logger.exception("The sweep failed, and will go on")
        connection.close()  # in case that is what broke
        return None
