"""Which discounts a cart gets, where it cannot have them all: those that leave least to pay."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from shop.core.money import Money
from shop.coupons.offers import Offer
from shop.pricing import discounts
from shop.pricing.discounts import Discounts
from shop.pricing.lines import Item, Rate, in_order

#: How many of the smallest discounts may be left out, in any mix, to keep shipping free.
MAX_LEFT_OUT = 5


@dataclass(frozen=True)
class _Choice:
    offers: Sequence[Offer]
    off: Discounts
    #: What counts towards free shipping, and what is left to pay for the delivery.
    spend: Money
    shipping: Money


def choose(
    items: Sequence[Item],
    entered: Sequence[Offer],
    unasked: Sequence[Offer],
    rates: Sequence[Rate] = (),
    shipping_method: int | None = None,
) -> tuple[Sequence[Offer], Discounts]:
    """The best of the `entered` codes with what combines, and of the `unasked` offers without them.

    Only an entered code is ever refused. It is measured by goods and shipping, before added tax.
    """
    asked = discounts.apply(items, entered)
    if not (unasked := [each for each in unasked if not discounts.obstacle(items, each)]):
        return entered, asked
    codes = [each for each in entered if each.code not in asked.refusals]
    goods = sum(item.subtotal for item in items if item.ships)

    def delivery(spend: Money, is_free: bool) -> Money:
        if not (ways := in_order(rate.at(spend) for rate in rates)):
            return 0
        price = next((each for each in ways if each.id == shipping_method), ways[0]).price
        return price - min(price, ways[0].price) if is_free else price

    def tried(offers: Sequence[Offer]) -> _Choice:
        off = discounts.apply(items, offers)
        spend = goods - sum(off.per_item)
        return _Choice(offers, off, spend, delivery(spend, bool(off.free_shipping)))

    def choices() -> Iterator[_Choice]:
        yield tried(codes)
        stack = [each for each in unasked if each.stackable]
        yield (whole := tried([*codes, *stack] if all(x.stackable for x in codes) else stack))
        if delivery(whole.spend + whole.shipping, bool(whole.off.free_shipping)) < whole.shipping:
            # The discounts cost the cart its free shipping, and some may be worth less than that.
            saved = whole.off.savings
            small = sorted((x for x in stack if saved[x.code]), key=lambda x: saved[x.code])
            for size in range(1, MAX_LEFT_OUT + 1):
                for left_out in combinations(small[:MAX_LEFT_OUT], size):
                    yield tried([each for each in whole.offers if each not in left_out])
        yield from (tried([each]) for each in unasked if not each.stackable)

    # Before there is an address, free shipping is worth having but cannot be priced.
    best = min(choices(), key=lambda x: (x.spend + x.shipping, not (rates or x.off.free_shipping)))
    off = best.off
    off.refusals = asked.refusals
    for offer in unasked:
        if not off.savings.get(offer.code, True) and offer.code != off.free_shipping:
            del off.savings[offer.code]
    return best.offers, off
