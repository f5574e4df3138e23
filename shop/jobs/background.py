"""Threads for work that cannot be cut into short slices, so that no sweep waits for it.

A thread dies with its process. What it does must be recorded in rows, from which a job sees that
it has to be begun again.
"""

import logging
import threading
from collections.abc import Callable

from django.db import connection

logger = logging.getLogger(__name__)

_starting = threading.Lock()


def start(name: str, work: Callable[[], object]) -> threading.Thread:
    """Run `work`, unless a thread of that name is running in this process."""

    def run() -> None:
        try:
            work()
        except Exception:
            logger.exception("%s failed, and will be begun again", name)
        finally:
            connection.close()

    with _starting:
        if not (thread := next((t for t in threading.enumerate() if t.name == name), None)):
            thread = threading.Thread(target=run, name=name, daemon=True)
            thread.start()
    return thread
