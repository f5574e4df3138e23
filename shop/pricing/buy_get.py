"""Buy X, get Y: which units of a cart earn the offer, and which are given."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from shop.core import money
from shop.core.money import Money
from shop.coupons.offers import Offer
from shop.pricing.lines import Item


@dataclass(frozen=True)
class Match:
    """Units, by the index of their item."""

    bought: Counter[int]
    given: Counter[int]
    saving: Money

    @property
    def units(self) -> Counter[int]:
        return self.bought + self.given


def units_of(items: Sequence[Item]) -> Counter[int]:
    """Those that can take part. What costs nothing neither earns an offer nor uses it up."""
    return Counter({at: x.quantity for at, x in enumerate(items) if x.ships and x.unit_price})


def match(items: Sequence[Item], offer: Offer, units: Counter[int]) -> Match:
    """As many of `units` as can be are given: the cheapest. The dearest count as the bought."""
    earning = {at for at in units if items[at].product_id in offer.covers}
    givable = [at for at in units if items[at].product_id in offer.gives]
    earners = sum(units[at] for at in earning)
    only_givable = sum(units[at] for at in givable if at not in earning)

    def to_buy(count: int) -> int:
        return -(-count // offer.get_quantity) * offer.buy_quantity

    def is_too_many(count: int) -> bool:
        return to_buy(count) + max(0, count - only_givable) > earners

    most = sum(units[at] for at in givable)
    if offer.order_limit:
        most = min(most, offer.order_limit * offer.get_quantity)
    count = bisect_left(range(most + 1), True, key=is_too_many) - 1

    def by_price(at: int) -> tuple[Money, int]:
        return items[at].unit_price, at

    given: Counter[int] = Counter()
    wanted, spare = count, earners - to_buy(count)
    for at in sorted(givable, key=by_price):
        given[at] = min(wanted, units[at], spare if at in earning else wanted)
        wanted -= given[at]
        spare -= given[at] if at in earning else 0
    bought: Counter[int] = Counter()
    wanted = to_buy(count)
    for at in sorted(earning, key=by_price, reverse=True):
        bought[at] = min(wanted, units[at] - given[at])
        wanted -= bought[at]
    worth = sum(items[at].unit_price * each for at, each in given.items())
    return Match(+bought, +given, money.portion(worth, offer.percent, 100))
