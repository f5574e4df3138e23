"""Limits on how often something may be tried."""

import time
from dataclasses import dataclass
from datetime import timedelta
from hashlib import sha256

from django.core.cache import cache
from django.utils.translation import gettext as _

from shop.core.errors import ShopError


class TooOften(ShopError):
    status = 429


@dataclass(frozen=True)
class RateLimit:
    name: str
    times: int
    per: timedelta = timedelta(hours=1)

    def check(self, who: str) -> None:
        if cache.get(self._key(who), 0) >= self.times:
            raise TooOften("throttled", _("That was too many tries. Wait a while and try again."))

    def count(self, who: str) -> None:
        key = self._key(who)
        if not cache.add(key, 1, self.per.total_seconds()):
            cache.incr(key)

    def spend(self, who: str) -> None:
        self.check(who)
        self.count(who)

    def _key(self, who: str) -> str:
        window = time.time() // self.per.total_seconds()
        return f"rate:{self.name}:{window:.0f}:{sha256(who.encode()).hexdigest()}"
