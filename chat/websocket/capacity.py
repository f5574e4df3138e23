"""How many sockets are open in this process, which has only so many files for them and the site."""

import contextlib
import logging
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager

from django.utils.translation import gettext as _

from chat.conf import config
from chat.core.errors import TooFast
from chat.core.visitors import NETWORK_BITS, Visitor, prefix_of

logger = logging.getLogger(__name__)

ALL = "in all"
LOG_SECONDS = 60

_open: Counter[str] = Counter()
_logged: dict[str, float] = {}


@contextlib.contextmanager
def place_for(address: str) -> Iterator[None]:
    """Count a socket before anything is known of it. Raises `TooFast` if there is no room."""
    limits = config().limits
    most = min(limits.site_sockets, _open_files() * 2 // 3)
    with (
        _counted(ALL, most, "SITE_SOCKETS, or two thirds of `ulimit -n`"),
        _counted(f"from {prefix_of(address)}", limits.address_sockets, "ADDRESS_SOCKETS"),
        _counted(
            f"from the network {prefix_of(address, NETWORK_BITS)}",
            most - _open[ALL] + 1,
            "as many as are left for all others",
        ),
    ):
        yield


def place_of(visitor: Visitor, address: str) -> AbstractContextManager[None]:
    """Count it again once its person is known."""
    limits = config().limits
    if visitor.user:
        return _counted(f"for user {visitor.user.pk}", limits.user_sockets, "USER_SOCKETS")
    return _counted(f"for guests at {prefix_of(address)}", limits.guest_sockets, "GUEST_SOCKETS")


@contextlib.contextmanager
def _counted(scope: str, most: int, limit: str) -> Iterator[None]:
    if _open[scope] >= most:
        if time.monotonic() >= _logged.get(limit, -LOG_SECONDS) + LOG_SECONDS:
            _logged[limit] = time.monotonic()
            logger.warning(
                "Chat sockets are being refused: %d are open %s (%s).", _open[scope], scope, limit
            )
        raise TooFast(_("Too many chats are open just now. Please try again in a moment."))
    _open[scope] += 1
    try:
        yield
    finally:
        _open[scope] -= 1
        if not _open[scope]:
            del _open[scope]


def _open_files() -> int:
    """How many this process may have."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return sys.maxsize if soft == resource.RLIM_INFINITY else soft
