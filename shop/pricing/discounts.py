"""What coupons take off. Each discount is rounded once, then shared out over its lines."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from shop.core import money
from shop.core.money import Money
from shop.coupons.models import Coupon
from shop.coupons.offers import Offer
from shop.pricing import buy_get
from shop.pricing.lines import Item


@dataclass
class Discounts:
    per_item: list[Money]
    savings: dict[str, Money] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)
    #: The code that makes shipping free, if one does.
    free_shipping: str | None = None


def apply(items: Sequence[Item], offers: Sequence[Offer]) -> Discounts:
    """Each takes off from what those before it left. A unit is in one "buy X, get Y" at most."""
    result, unmatched = Discounts([0] * len(items)), buy_get.units_of(items)
    for offer in _in_order(items, offers):
        if reason := obstacle(items, offer) or _clash(offer, offers):
            result.refusals[offer.code] = reason
        elif offer.kind == Coupon.Kind.FREE_SHIPPING:
            result.savings[offer.code] = 0
            result.free_shipping = result.free_shipping or offer.code
        elif offer.kind == Coupon.Kind.BUY_GET:
            unmatched -= _give(items, offer, unmatched, result)
        else:
            _take_off(items, offer, result)
    return result


def covered(items: Sequence[Item], offer: Offer) -> list[int]:
    """The indexes of the items that it covers."""
    return [at for at, item in enumerate(items) if item.product_id in offer.covers and item.ships]


def shortfall(items: Sequence[Item], offer: Offer) -> Money:
    """How much is lacking of its minimum spend."""
    return max(0, offer.minimum_spend - sum(items[at].subtotal for at in covered(items, offer)))


def obstacle(items: Sequence[Item], offer: Offer) -> str:
    """Why an offer does not apply to these items. Empty if it does."""
    if not any(item.product_id in offer.covers and item.ships for item in items):
        return _("%s covers nothing in the cart.") % offer
    if offer.minimum_spend and (short := shortfall(items, offer)):
        return _("Spend %(short)s more on what %(code)s covers.") % {
            "short": money.display(short),
            "code": offer,
        }
    if offer.kind == Coupon.Kind.BUY_GET and not _alone(items, offer).given:
        words = _("For %(code)s, put %(buy)s to buy and %(get)s to get in the cart.")
        return words % {"code": offer, "buy": offer.buy_quantity, "get": offer.get_quantity}
    return ""


def _alone(items: Sequence[Item], offer: Offer) -> buy_get.Match:
    return buy_get.match(items, offer, buy_get.units_of(items))


def _in_order(items: Sequence[Item], offers: Sequence[Offer]) -> Sequence[Offer]:
    """The best "buy X, get Y" has first pick. Percents then go before amounts, and narrow offers
    before wide ones, which saves the most."""

    def place(offer: Offer) -> tuple[int, int, str]:
        if offer.kind == Coupon.Kind.BUY_GET:
            return 0, -_alone(items, offer).saving, offer.code
        return 1 if offer.percent else 2, len(offer.products), offer.code

    return sorted(offers, key=place) if len(offers) > 1 else offers


def _clash(offer: Offer, offers: Sequence[Offer]) -> str:
    if offer.stackable or len(offers) == 1:
        return ""
    return _("%s cannot be combined with other discounts.") % offer


def _give(
    items: Sequence[Item], offer: Offer, units: Counter[int], result: Discounts
) -> Counter[int]:
    """What was bought bears its share too, so that no unit has cost nothing when one comes back."""
    match = buy_get.match(items, offer, units)
    worth = {at: items[at].unit_price * count for at, count in sorted(match.units.items())}
    _share(offer, match.saving, worth, result)
    return match.units


def _take_off(items: Sequence[Item], offer: Offer, result: Discounts) -> None:
    left = {at: items[at].subtotal - result.per_item[at] for at in covered(items, offer)}
    whole = sum(left.values())
    amount = money.portion(whole, offer.percent, 100) if offer.percent else offer.amount
    _share(offer, min(amount, whole, offer.cap or amount), left, result)


def _share(offer: Offer, amount: Money, weights: Mapping[int, Money], result: Discounts) -> None:
    result.savings[offer.code] = amount
    for at, part in zip(weights, money.share(amount, list(weights.values())), strict=True):
        result.per_item[at] += part
