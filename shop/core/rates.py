"""Limits on how often something may be tried."""

import ipaddress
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
        self._allow(cache.get(self._key(who), 0) + 1)

    def count(self, who: str) -> int:
        key = self._key(who)
        return 1 if cache.add(key, 1, self.per.total_seconds()) else cache.incr(key)

    def spend(self, who: str) -> None:
        """Counts first, so that tries which come at once, to any workers, cannot all pass."""
        self._allow(self.count(who))

    def allows(self, who: str) -> bool:
        """As `spend`, for a caller who does not refuse."""
        return self.count(who) <= self.times

    def _allow(self, tries: int) -> None:
        if tries > self.times:
            raise TooOften("throttled", _("That was too many tries. Wait a while and try again."))

    def _key(self, who: str) -> str:
        window = time.time() // self.per.total_seconds()
        return f"rate:{self.name}:{window:.0f}:{sha256(who.encode()).hexdigest()}"


def subscriber(host: str) -> str:
    """One IPv6 subscriber has a whole /64, and could dodge a limit by moving about in it."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return "0.0.0.0"
    if isinstance(address, ipaddress.IPv4Address):
        return host
    return str(address.ipv4_mapped or ipaddress.IPv6Address(int(address) >> 64 << 64))
