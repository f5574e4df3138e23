"""Failures that are no fault of the request or of the code, and pass once someone sees to them."""

import errno
import sqlite3

from django.db import InterfaceError, OperationalError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def behind(error: BaseException | None) -> BaseException | None:
    """The outage that led to an error: a database that is away, or a disk that is full."""
    while error:
        if isinstance(error, OperationalError | InterfaceError | sqlite3.OperationalError) or (
            isinstance(error, OSError) and error.errno in NO_ROOM
        ):
            return error
        error = error.__cause__ or error.__context__
    return None
