"""The one function that prices a cart, a quote and an order."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import combinations

from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import Invalid
from shop.core.money import Money
from shop.coupons.models import Coupon
from shop.coupons.offers import Offer
from shop.pricing import choosing, discounts
from shop.pricing.destinations import Destination
from shop.pricing.lines import Bill, Charge, Item, Rate, in_order
from shop.pricing.tax import parts
from shop.pricing.tax.parts import Portion, Stack, Taxation

#: How many stackable coupons `best` combines: those that save most by themselves.
MAX_STACK = 8


def price(
    items: Sequence[Item],
    offers: Sequence[Offer] = (),
    destination: Destination | None = None,
    shipping_method: int | None = None,
    *,
    unasked: Sequence[Offer] = (),
) -> Bill:
    """With no destination there is no shipping or tax. With no method, the cheapest delivery.

    `unasked` offers, such as automatic ones, are used where they save most, and never refused.
    """
    rates = destination.rates if destination else ()
    chosen, off = choosing.choose(items, offers, unasked, rates, shipping_method)
    taxes = destination.taxes if destination else Taxation([()] * len(items))
    includes_tax = bool(destination and destination.includes_tax)
    lines = [
        (item, charge(item.subtotal, taken, {stack: 1}, includes_tax, taxes.relief))
        for item, taken, stack in zip(items, off.per_item, taxes.items, strict=True)
    ]
    used = [each for each in chosen if each.code in off.savings]
    bill = Bill(lines, savings=off.savings, refusals=off.refusals, offers=used)
    if destination is None:
        return bill
    ways = in_order(rate.at(bill.spend) for rate in destination.rates)
    rate = _choose(ways, shipping_method)
    # The cheapest delivery or, for a buyer who collects for less than that, what they chose.
    standard = min(ways[0], rate, key=lambda each: each.price)
    # A coupon pays for standard delivery. Whoever wants it faster pays the difference.
    waived = {off.free_shipping: standard.price} if off.free_shipping else {}
    mix = _carried(lines) if taxes.shipping is None else {taxes.shipping: 1}

    def delivery(way: Rate) -> Charge:
        return charge(way.price, sum(waived.values()), mix, includes_tax, taxes.relief)

    return replace(
        bill,
        rate=rate,
        rates=ways,
        delivery=delivery(rate),
        standard_delivery=delivery(standard),
        tax_relief=taxes.relief,
        shipping_taxed_as_goods=taxes.shipping is None,
        includes_tax=includes_tax,
        savings=bill.savings | waived,
    )


def charge(
    amount: Money, discount: Money, mix: Mapping[Stack, int], includes_tax: bool, relief: str = ""
) -> Charge:
    """Tax is worked out on what is left after the discount, and rounded for each line.

    `mix` has the taxes, each set with the weight of its share of the amount.
    """
    shares = money.share(amount - discount, list(mix.values()))
    taxes = [parts.on(*each, included=includes_tax) for each in zip(shares, mix, strict=True)]
    if relief:
        taxes = [Portion(each.net, each.taxes, (0,) * len(each.taxes)) for each in taxes]
    rates = [parts.combined(() if relief else stack) * weight for stack, weight in mix.items()]
    rate = round(sum(rates, Decimal(0)) / sum(mix.values()), 4) if any(rates) else Decimal(0)
    tax = sum(each.tax for each in taxes)
    return Charge(discount, rate, tax, sum(each.net for each in taxes) + tax, tuple(taxes))


def _carried(lines: Sequence[tuple[Item, Charge]]) -> dict[Stack, int]:
    """The taxes that shipping takes from the goods, by what the goods cost after discounts."""
    goods = [(item, cost) for item, cost in lines if item.ships]
    worth = [item.subtotal - cost.discount for item, cost in goods]
    if not any(worth):
        worth = [item.subtotal or item.quantity for item, _cost in goods]
    mix: Counter[Stack] = Counter()
    for (_item, cost), weight in zip(goods, worth, strict=True):
        mix[tuple(tax for tax in cost.taxes[0].taxes if tax.on_shipping)] += weight
    return dict(sorted((+mix).items())) or {(): 1}


def best(
    items: Sequence[Item],
    offers: Sequence[Offer],
    destination: Destination | None,
    automatic: Sequence[Offer] = (),
) -> Bill:
    """The bill with the combination that costs least. Its refusals explain every other offer."""
    refusals = {each.code: why for each in offers if (why := discounts.obstacle(items, each))}
    usable = [each for each in offers if each.code not in refusals]

    def cost(combination: Sequence[Offer]) -> tuple[Money, bool, int]:
        bill = price(items, combination, destination)
        # Before there is an address, free shipping is worth having but cannot be priced.
        waives = any(each.kind == Coupon.Kind.FREE_SHIPPING for each in combination)
        return bill.total, not (destination or waives), len(combination)

    # Every subset is tried, since a discount can cost more in lost free shipping than it saves.
    stack = sorted((each for each in usable if each.stackable), key=lambda each: cost([each]))
    stack = stack[:MAX_STACK]
    stacks = (some for size in range(len(stack) + 1) for some in combinations(stack, size))
    stacked = min(stacks, key=cost)
    finalists = dict.fromkeys([min([stacked, *((x,) for x in usable)], key=cost), stacked])
    bills = (price(items, each, destination, unasked=automatic) for each in finalists)
    bill = min(bills, key=lambda each: each.total)
    chosen = bill.offers
    for offer in usable:
        if offer not in chosen:
            combines = all(each.stackable for each in [offer, *chosen]) or not chosen
            refusals[offer.code] = (
                _("%s would save nothing more.")
                if combines
                else _("%s cannot be combined with the best choice, and saves no more alone.")
            ) % offer.code
    return replace(bill, refusals=refusals)


def _choose(rates: list[Rate], method: int | None) -> Rate:
    if rate := next((each for each in rates if method in (None, each.id)), None):
        return rate
    raise Invalid(
        "unknown_shipping_method",
        _("That shipping method is not offered for this order. Choose from: %s.")
        % ", ".join(f"{each.id} ({each.name})" if each.id else each.name for each in rates),
        field="shipping_method",
    )
