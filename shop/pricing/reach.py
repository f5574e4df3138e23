"""What a cart lacks for a discount that it would then be given."""

from collections.abc import Sequence
from dataclasses import dataclass

from shop.core import money
from shop.core.money import Money
from shop.coupons.models import Coupon
from shop.coupons.offers import Offer
from shop.pricing import buy_get, discounts
from shop.pricing.lines import Bill, Item


@dataclass(frozen=True)
class Step:
    """One of: an amount to spend, units to buy, or units that are there for the taking."""

    offer: Offer
    spend: Money = 0
    to_buy: int = 0
    to_get: int = 0


def steps(bill: Bill, offers: Sequence[Offer]) -> list[Step]:
    """The easiest first."""
    items = bill.goods
    found = (_step(items, offer) for offer in offers)
    return sorted(
        (each for each in found if each and _would_win(each.offer, items, bill)),
        key=lambda each: (not each.to_get, each.to_buy, each.spend),
    )


def cheapest_given(items: Sequence[Item], offer: Offer) -> Item | None:
    givable = (items[at] for at in buy_get.units_of(items) if items[at].product_id in offer.gives)
    return min(givable, key=lambda item: item.unit_price, default=None)


def _step(items: Sequence[Item], offer: Offer) -> Step | None:
    if short := offer.minimum_spend and discounts.shortfall(items, offer):
        return Step(offer, spend=short) if discounts.covered(items, offer) else None
    if offer.kind != Coupon.Kind.BUY_GET:
        return None
    units = buy_get.units_of(items)
    match = buy_get.match(items, offer, units)
    times, begun = divmod(match.given.total(), offer.get_quantity)
    if begun:
        return Step(offer, to_get=offer.get_quantity - begun)
    if times == offer.order_limit:
        return None
    spare = units - match.units
    earning = sum(count for at, count in spare.items() if items[at].product_id in offer.covers)
    if earning >= offer.buy_quantity:
        return Step(offer, to_get=offer.get_quantity)
    if times:
        return None  # They have had it, and need no urging to buy it all again.
    if offer.get_products is None:
        to_buy = offer.buy_quantity + offer.get_quantity - earning
        return Step(offer, to_buy=to_buy) if earning else None
    is_wanted = earning or any(items[at].product_id in offer.gives for at in spare)
    return Step(offer, to_buy=offer.buy_quantity - earning) if is_wanted else None


def _would_win(offer: Offer, items: Sequence[Item], bill: Bill) -> bool:
    """It combines with what the cart has, or is sure to save more."""
    rivals = [each for each in bill.offers if each.code != offer.code]
    if offer.kind == Coupon.Kind.BUY_GET and any(
        each.kind == offer.kind and (each.covers | each.gives) & (offer.covers | offer.gives)
        for each in rivals
    ):
        return False  # Its units may be spoken for.
    if not rivals or all(each.stackable for each in [offer, *rivals]):
        return True
    if offer.kind == Coupon.Kind.BUY_GET:
        given = cheapest_given(items, offer)
        worth = given.unit_price * offer.get_quantity if given else 0
    else:
        worth = offer.minimum_spend
    saving = offer.amount or money.portion(worth, offer.percent, 100)
    return min(saving, offer.cap or saving) > bill.discount
