"""Django's SQLite backend, with writers that take turns.

SQLite keeps no queue for its write lock: a writer that finds it taken sleeps for up to 100 ms and
tries again. On a busy server, whoever has waited longest is then the least likely to get it.
"""

import re
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base, features

WRITE = re.compile(r"\s*(BEGIN IMMEDIATE|INSERT|UPDATE|DELETE)", re.IGNORECASE)
RETRY_SECONDS = 0.002
_BUSY = ("SQLITE_BUSY", "SQLITE_BUSY_RECOVERY")


class Turns:
    """A lock that is given in the order of asking."""

    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._line: deque[threading.Event] = deque()

    def take(self, seconds: float) -> threading.Event:
        with self._guard:
            self._line.append(turn := threading.Event())
            self._line[0].set()
        if not turn.wait(seconds):
            self.leave(turn)
            raise OperationalError("database is locked")
        return turn

    def leave(self, turn: threading.Event) -> None:
        with self._guard:
            self._line.remove(turn)
            if self._line:
                self._line[0].set()


_writers = Turns()


class DatabaseFeatures(features.DatabaseFeatures):
    #: Enough to insert the lines of the largest order at once. Django assumes 999, but SQLite has
    #: taken 32,766 since 3.32.
    max_query_params = 5000


class DatabaseWrapper(base.DatabaseWrapper):
    features_class = DatabaseFeatures

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._turn: threading.Event | None = None
        self.execute_wrappers.append(self._in_turn)

    def commit(self) -> None:
        try:
            super().commit()
        finally:
            self._end_turn()

    def rollback(self) -> None:
        try:
            super().rollback()
        finally:
            self._end_turn()

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._end_turn(closed=True)

    def _in_turn(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        run, (_params, many, _context) = partial(execute, sql, *rest), rest
        try:
            if self._turn or not WRITE.match(sql):
                return run()
            timeout = self.settings_dict["OPTIONS"]["timeout"]
            self._turn = _writers.take(timeout)
            # Of many statements, some may be done when one is refused.
            return run() if many else self._when_free(run, timeout)
        finally:
            self._end_turn()

    def _when_free(self, write: Callable[[], Any], timeout: float) -> Any:
        """Waits for other processes. SQLite's own wait would miss the gaps in an import."""
        deadline = time.monotonic() + timeout
        self.connection.execute("PRAGMA busy_timeout = 0")
        try:
            while True:
                try:
                    return write()
                except OperationalError as error:
                    is_busy = getattr(error.__cause__, "sqlite_errorname", "") in _BUSY
                    if not is_busy or time.monotonic() > deadline:
                        raise
                time.sleep(RETRY_SECONDS)
        finally:
            self.connection.execute(f"PRAGMA busy_timeout = {timeout * 1000:.0f}")

    def _end_turn(self, *, closed: bool = False) -> None:
        if self._turn and (closed or not self.connection.in_transaction):
            _writers.leave(self._turn)
            self._turn = None
