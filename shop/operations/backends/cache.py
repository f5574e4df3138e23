"""The cache in Redis. While Redis is away, each process keeps one of its own."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache, RedisCacheClient
from redis import RedisError

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 2
#: How long Redis is left alone after it fails, so that requests do not each wait for it.
REST_SECONDS = 3


@dataclass
class Link:
    client: RedisCacheClient
    failed_at: float | None = None


@cache
def _link(url: str) -> Link:
    # Django makes a cache object for each request, and each would open its own connection.
    timeouts = {"socket_timeout": TIMEOUT_SECONDS, "socket_connect_timeout": TIMEOUT_SECONDS}
    return Link(RedisCacheClient([url], **timeouts))  # type: ignore[arg-type]


def _or_locally(name: str) -> Callable[..., Any]:
    def method(self: "Cache", *args: Any, **kwargs: Any) -> Any:
        link = self.link
        if link.failed_at is None or time.monotonic() > link.failed_at + REST_SECONDS:
            try:
                result = getattr(RedisCache, name)(self, *args, **kwargs)
            except RedisError as error:
                if link.failed_at is None:
                    logger.error("Redis is away, so each process counts by itself: %s", error)
                link.failed_at = time.monotonic()
            else:
                link.failed_at = None
                return result
        return getattr(self.local, name)(*args, **kwargs)

    return method


class Cache(RedisCache):
    def __init__(self, server: str, params: dict[str, Any]) -> None:
        super().__init__(server, params)
        self.link = _link(server)
        self.local = LocMemCache(server, params)
        self._cache = self.link.client

    add = _or_locally("add")
    get = _or_locally("get")
    set = _or_locally("set")
    touch = _or_locally("touch")
    delete = _or_locally("delete")
    has_key = _or_locally("has_key")
    get_many = _or_locally("get_many")
    set_many = _or_locally("set_many")
    delete_many = _or_locally("delete_many")
    clear = _or_locally("clear")
    _incr = _or_locally("incr")

    def incr(self, key: Any, delta: int = 1, version: int | None = None) -> int:
        """A missing count starts again: Redis may have come or gone since the `add` before."""
        try:
            return int(self._incr(key, delta, version))
        except ValueError:
            self.add(key, delta, version=version)
            return delta
