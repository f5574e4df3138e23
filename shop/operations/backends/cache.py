"""Django's Redis cache, which alone would fail each sale while Redis is away.

For that time, each process keeps a cache of its own.
"""

import logging
import time
from dataclasses import dataclass
from functools import cache, partialmethod
from typing import Any

from django.core.cache.backends.base import BaseCache
from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from redis import RedisError

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 2
#: How long Redis is left alone after it fails, so that requests do not each wait for it.
REST_SECONDS = 3


@dataclass
class Link:
    redis: RedisCache
    failed_at: float | None = None


@cache
def _link(url: str, prefix: str) -> Link:
    # Django makes a cache object for each request, and each would open its own connection.
    timeouts = {"socket_timeout": TIMEOUT_SECONDS, "socket_connect_timeout": TIMEOUT_SECONDS}
    return Link(RedisCache(url, {"KEY_PREFIX": prefix, "OPTIONS": timeouts}))


class Cache(BaseCache):
    def __init__(self, url: str, params: dict[str, Any]) -> None:
        super().__init__(params)
        self.link = _link(url, self.key_prefix)
        self.local = LocMemCache(url, params)

    def _ask(self, method: str, *args: Any, **kwargs: Any) -> Any:
        link = self.link
        if link.failed_at is None or time.monotonic() > link.failed_at + REST_SECONDS:
            try:
                result = getattr(link.redis, method)(*args, **kwargs)
            except RedisError as error:
                if link.failed_at is None:
                    logger.error("Redis is away, so each process counts by itself: %s", error)
                link.failed_at = time.monotonic()
            else:
                link.failed_at = None
                return result
        return getattr(self.local, method)(*args, **kwargs)

    add: Any = partialmethod(_ask, "add")
    get: Any = partialmethod(_ask, "get")
    set: Any = partialmethod(_ask, "set")
    touch: Any = partialmethod(_ask, "touch")
    delete: Any = partialmethod(_ask, "delete")
    clear: Any = partialmethod(_ask, "clear")

    def incr(self, key: Any, delta: int = 1, version: int | None = None) -> int:
        """A missing count starts again: Redis may have come or gone since the `add` before."""
        try:
            return int(self._ask("incr", key, delta, version))
        except ValueError:
            self.add(key, delta, version=version)
            return delta
