"""What coupons take off. Each discount is rounded once, then shared out over its lines."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from shop.core import money
from shop.core.money import Money
from shop.coupons.models import Coupon
from shop.coupons.offers import Offer
from shop.pricing.lines import Item


@dataclass
class Discounts:
    per_item: list[Money]
    savings: dict[str, Money] = field(default_factory=dict)
    refusals: dict[str, str] = field(default_factory=dict)
    #: The code that makes shipping free, if one does.
    free_shipping: str | None = None


def apply(items: Sequence[Item], offers: Sequence[Offer]) -> Discounts:
    """Percents go before amounts and narrow coupons before wide ones, which saves the most."""
    result = Discounts([0] * len(items))
    for offer in sorted(offers, key=lambda each: (not each.percent, len(each.products), each.code)):
        if reason := obstacle(items, offer) or _clash(offer, offers):
            result.refusals[offer.code] = reason
        elif offer.kind == Coupon.Kind.FREE_SHIPPING:
            result.savings[offer.code] = 0
            result.free_shipping = result.free_shipping or offer.code
        else:
            _take_off(items, offer, result)
    return result


def obstacle(items: Sequence[Item], offer: Offer) -> str:
    """Why an offer does not apply to these items. Empty if it does."""
    covered = [item.subtotal for item in items if item.product_id in offer.products]
    if not covered:
        return _("%s covers nothing in the cart.") % offer.code
    if (short := offer.minimum_spend - sum(covered)) > 0:
        return _("Spend %(short)s more on what %(code)s covers.") % {
            "short": money.display(short),
            "code": offer.code,
        }
    return ""


def _clash(offer: Offer, offers: Sequence[Offer]) -> str:
    if offer.stackable or len(offers) == 1:
        return ""
    return _("%s cannot be combined with other coupons.") % offer.code


def _take_off(items: Sequence[Item], offer: Offer, result: Discounts) -> None:
    left = [
        item.subtotal - taken if item.product_id in offer.products else 0
        for item, taken in zip(items, result.per_item, strict=True)
    ]
    amount = money.portion(sum(left), offer.percent, 100) if offer.percent else offer.amount
    amount = min(amount, sum(left), offer.cap or amount)
    result.savings[offer.code] = amount
    for index, part in enumerate(money.share(amount, left)):
        result.per_item[index] += part
