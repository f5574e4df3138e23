"""Pricing an order again, on the terms that it was sold on, where its address or items change."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import fields, replace
from functools import partial

from django.utils.translation import gettext as _

from shop.accounts.models import Postal
from shop.accounts.regions import region_code
from shop.core import money
from shop.core.errors import ShopError
from shop.core.money import Money
from shop.coupons.models import Coupon
from shop.coupons.offers import Offer
from shop.orders import billing, documents, funds, lost_offers
from shop.orders.changes import Change
from shop.orders.models import Order, OrderLine
from shop.payments.sources import Source
from shop.pricing import discounts
from shop.pricing.destinations import Destination, Unavailable, delivery_rates, taxation
from shop.pricing.lines import Bill, Charge, Item, Rate
from shop.pricing.policies import Place, Sale
from shop.pricing.services import price
from shop.pricing.tax import parts


def reprice(
    change: Change,
    lines: list[OrderLine],
    to: Destination,
    source: Source | None,
    refunded_before: Money = 0,
) -> None:
    """Price these lines, put them in place of the order's own, and settle the difference.

    `refunded_before` had gone back for units that now leave the order, and does not go back twice.
    """
    order, was = change.order, copy(change.order)
    bill = _bill(order, lines, to)
    billing.write_lines(lines, bill)
    billing.write_totals(order, bill)
    if order.shipping_name != was.shipping_name:
        change.note(_("It now ships by: %s.") % order.shipping_name)
    if _terms(order, lines) == _terms(was, change.lines):
        return
    if order.shipping != was.shipping:
        change.note(_("Shipping now costs %s.") % money.display(order.shipping))
    for offer in order.terms:
        if offer.code in bill.refusals and was.savings.get(offer.code):
            change.note(_why_lost(offer, bill.goods) % offer)
    cancelled = _cancelled(change.lines)
    change.replace_lines(lines)
    if order.status != Order.Status.UNPAID:
        # What was refunded stays refunded: cancelled units at their new price, and the delivery.
        refunded = 0 if documents.delivery_left(order) else was.shipping_total
        free = min(refunded, order.shipping_total)
        if (order.total, order.subtotal) != (was.total, was.subtotal) or refunded_before:
            rise = _cancelled(lines) - cancelled + free - refunded - refunded_before
            rise -= lost_offers.follow_prices(order, lines)
            # What was too little to charge counts again, or small steps would add up to a gift.
            order.credited = min(max(0, order.credited - order.waived + rise), order.total)
            order.waived = 0
        documents.reissue(order, lines, free=free, payer=source)
    totals = {"new": money.display(order.total), "old": money.display(was.total)}
    if order.total != was.total:
        change.note(_("The total is now %(new)s. It was %(old)s.") % totals)
    else:
        change.note(_("The total stays %s.") % totals["new"])
        if order.owed == was.owed and change.to_ship:
            return
    if order.credited:
        change.note(_("Of that, %s is cancelled or refunded.") % money.display(order.credited))
    funds.settle_difference(change, source)


def as_sold(order: Order, lines: Sequence[OrderLine]) -> Destination:
    taxes = billing.taxation_of(order, lines)
    return Destination(_shipping_as_sold(order), taxes, order.includes_tax)


def after_move(change: Change, address: Postal) -> Destination | None:
    """Today's tax and shipping there, each only if the move changes it. None if neither does."""
    order, lines = change.order, change.lines
    here, there = (sale_to(order, each, (line.item for line in lines)) for each in (order, address))
    if here == there:
        return None
    is_near = here.to == there.to or _region(order) == _region(address)
    to = sold = as_sold(order, lines)
    rates = _if_served(delivery_rates, there)
    if rates != _if_served(delivery_rates, here) or not (rates or is_near):
        to = replace(to, rates=delivery_rates(there))
    here, there = (sale_to(order, each, billing.items_of(lines)) for each in (order, address))
    today = partial(taxation, shop=order.shop)
    other_buyer = order.tax_relief and here.vat_number != there.vat_number
    if not is_near or other_buyer or _if_served(today, there) != _if_served(today, here):
        to = replace(to, taxes=today(there))
    included = [order.shop.includes_tax_in(each.to.country) for each in (here, there)]
    if included[0] != included[1]:
        to = replace(to, includes_tax=included[1])
    return None if to is sold else to


def after_swap(change: Change, lines: Sequence[OrderLine]) -> Destination:
    """The order's own tax rates, and its own shipping unless these lines change that price."""
    order = change.order
    if order.pickup and any(line.item.ships for line in lines):
        return as_sold(order, lines)

    def today(some: Sequence[OrderLine]) -> Destination:
        rates = delivery_rates(sale_to(order, order, (line.item for line in some)))
        return replace(as_sold(order, some), rates=rates)

    old, new = today(change.lines), today(lines)
    same = _bill(order, lines, new).rate == _bill(order, change.lines, old).rate
    return as_sold(order, lines) if same else new


def sale_to(order: Order, address: Postal, items: Iterable[Item]) -> Sale:
    number = (order.billed_to if order.billing_address else address).vat_number
    to = Place.of(order.collected_at or address)
    return Sale(to, tuple(items), order.customer, order.metadata, number)


def _region(address: Postal) -> tuple[str, str]:
    country = str(address.country)
    return country, region_code(country, address.region) or address.region.casefold()


def _if_served(ask: Callable[[Sale], object], sale: Sale) -> object:
    """None where the shop no longer sells, which must not keep a street from being corrected."""
    try:
        return ask(sale)
    except Unavailable:
        raise
    except ShopError:
        return None


def _shipping_as_sold(order: Order) -> list[Rate]:
    # The cheapest way's price, from what a coupon paid of it and what was left to pay.
    free = (each["code"] for each in order.offers if each["kind"] == Coupon.Kind.FREE_SHIPPING)
    cheapest = waived = sum(order.savings.get(code, 0) for code in free)
    if rest := order.standard_shipping_total:
        if order.includes_tax or rest == order.shipping_total:
            cheapest += money.portion(rest, order.shipping - waived, order.shipping_total or rest)
        else:
            cheapest += parts.on(rest, parts.unnamed(order.shipping_tax_rate), included=True).net
    return [
        Rate(
            order.shipping_method,
            order.shipping_name,
            order.shipping,
            days=order.shipping_days and tuple(order.shipping_days),
            pickup=order.collected_at,
        ),
        Rate(None, "", cheapest),
    ]


def _bill(order: Order, lines: Sequence[OrderLine], to: Destination) -> Bill:
    """On the order's own coupons, and by its own shipping method if that is still offered."""
    items, terms = billing.items_of(lines), order.terms
    bill = price(items, terms, to)
    if any(rate.id == order.shipping_method for rate in bill.rates):
        return price(items, terms, to, order.shipping_method)
    return bill


def _why_lost(offer: Offer, items: Sequence[Item]) -> str:
    if not discounts.covered(items, offer):
        return _("%s no longer applies: it covers none of the items.")
    if discounts.shortfall(items, offer):
        return _("%s no longer applies: the order is below its minimum spend.")
    return _("%s no longer applies: too few of its items are left.")


def _cancelled(lines: Sequence[OrderLine]) -> Money:
    return sum(line.total - line.share(line.standing).total for line in lines)


def _terms(order: Order, lines: Sequence[OrderLine]) -> object:
    costs = [[getattr(line, each.name) for each in fields(Charge)] for line in lines]
    delivery = order.shipping, order.shipping_tax_rate, order.shipping_tax, order.shipping_total
    return [line.item for line in lines], costs, delivery, order.includes_tax, order.tax_relief
