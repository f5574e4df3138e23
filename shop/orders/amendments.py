"""Changing an order's address or variants, before preparation starts."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import asdict, dataclass, fields, replace

from django.utils.translation import gettext as _

from shop.accounts.models import Postal
from shop.core import money
from shop.core.errors import Invalid, ShopError
from shop.core.money import Money
from shop.coupons.offers import Offer
from shop.orders import billing, documents, funds, lapsing
from shop.orders.changes import Change
from shop.orders.models import Order, OrderLine
from shop.payments.sources import Source
from shop.pricing.destinations import Destination, Unavailable, shipping_rates, tax_rates
from shop.pricing.lines import Bill, Charge, Item, Rate
from shop.pricing.policies import Place, Sale, TaxRates
from shop.pricing.regions import region_code
from shop.pricing.services import charge, price
from shop.sales import stock
from shop.sales.models import Variant


@dataclass(frozen=True)
class Swap:
    """Some units of a line, and the variant that is wanted in their place."""

    line: int
    variant: int
    quantity: int = 1


def change_address(change: Change, address: Postal, source: Source | None = None) -> None:
    """Deliver elsewhere. Tax and shipping follow the address."""
    order = change.order
    funds.require_open(order)
    change.limit_repeats()
    to = _moved(change, address)
    with lapsing.undoable(change, moves=to is not None):
        for name, value in address.postal().items():
            setattr(order, name, value)
        step = _("Delivery address changed to: %s.") % ", ".join(order.postal_lines())
        change.note(step, _("New address"))
        if to:
            _reprice(change, [copy(line) for line in change.lines], to, source)
    if documents.correct_buyer(order, change.lines):
        change.note(_("A corrected invoice replaces the earlier one."))


def swap(change: Change, swaps: Sequence[Swap], source: Source | None = None) -> None:
    """Swap units for other variants of the same products, and settle the difference."""
    order = change.order
    funds.require_open(order)
    change.limit_repeats()
    if not swaps:
        raise Invalid("required", _("Say which items to swap."), field="items")
    variants = lock_variants(change, swaps)
    kept = {line: copy(line) for line in change.lines}
    moves: Counter[Variant] = Counter()
    added: list[OrderLine] = []
    even = True
    for each in swaps:
        line = change.line(each.line)
        if each.variant == _variant_of(line):
            raise Invalid("same_variant", _("Choose a variant other than the one ordered."))
        if not 0 < each.quantity <= kept[line].to_ship:
            raise Invalid("quantity", _("The order does not have that many of %s.") % line)
        item = replacement(line, each, variants)
        even &= item.unit_price == line.unit_price
        allowance = line.allowance_on(each.quantity, after=line.quantity - kept[line].quantity)
        kept[line].quantity -= each.quantity
        kept[line].allowance -= allowance
        inherited = {"split_from": line.split_from or line.pk, "tax_rate": line.tax_rate}
        added.append(OrderLine(order=order, **asdict(item), **inherited, allowance=allowance))
        moves[variants[_variant_of(line)]] += each.quantity
        moves[variants[each.variant]] -= each.quantity
        change.note(
            _("Swapped %(count)s × %(old)s for %(new)s, at %(price)s each.")
            % {
                "count": each.quantity,
                "old": line,
                "new": item.options,
                "price": money.display(item.unit_price),
            },
            _("Items changed"),
        )
    stock.move(moves, order.pk)
    lines = [*(line for line in kept.values() if line.quantity), *added]
    with lapsing.undoable(change):
        _reprice(change, lines, _as_sold(order, lines) if even else _swapped(change, lines), source)


def lock_variants(change: Change, swaps: Sequence[Swap]) -> dict[int, Variant]:
    return stock.lock(
        pk for each in swaps for pk in (each.variant, _variant_of(change.line(each.line)))
    )


def replacement(line: OrderLine, wanted: Swap, variants: dict[int, Variant]) -> Item:
    """What replaces some units. If the two variants cost the same today, the price stays."""
    new = variants.get(wanted.variant)
    if new is None or new.product_id != line.product_id or not new.for_sale:
        raise Invalid(
            "other_product", _("Choose one of the variants of %s that are on sale.") % line.name
        )
    even = new.price == variants[_variant_of(line)].price
    unit_price: Money = line.unit_price if even else new.price
    return replace(Item.of(new, wanted.quantity), unit_price=unit_price, tax_class=line.tax_class)


def _variant_of(line: OrderLine) -> int:
    if line.variant_id is None:
        raise Invalid("fee", _("%s is a charge, and cannot be swapped.") % line, field="items")
    return line.variant_id


def _sale(order: Order, address: Postal, items: Iterable[Item]) -> Sale:
    return Sale(Place.of(address), tuple(items), order.customer, order.metadata)


def _region(address: Postal) -> tuple[str, str]:
    country = str(address.country)
    return country, region_code(country, address.region) or address.region.casefold()


def _moved(change: Change, address: Postal) -> Destination | None:
    """Today's tax and shipping there, each only if the move changes it. None if neither does."""
    order, lines = change.order, change.lines
    if Place.of(order) == Place.of(address):
        return None
    is_near = _region(order) == _region(address)
    to = sold = _as_sold(order, lines)
    here, there = (_sale(order, each, (line.item for line in lines)) for each in (order, address))
    rates = _if_served(shipping_rates, there)
    if rates != _if_served(shipping_rates, here) or not (rates or is_near):
        to = replace(to, rates=shipping_rates(there))
    here, there = (_sale(order, each, billing.items_of(lines)) for each in (order, address))
    if not is_near or _if_served(tax_rates, there) != _if_served(tax_rates, here):
        to = replace(to, taxes=tax_rates(there))
    return None if to is sold else to


def _if_served(ask: Callable[[Sale], object], sale: Sale) -> object:
    """None where the shop no longer sells, which must not keep a street from being corrected."""
    try:
        return ask(sale)
    except Unavailable:
        raise
    except ShopError:
        return None


def _as_sold(order: Order, lines: Sequence[OrderLine]) -> Destination:
    taxes = TaxRates(billing.tax_rates_of(lines), order.shipping_tax_rate)
    return Destination(_shipping_as_sold(order), taxes, order.includes_tax)


def _swapped(change: Change, lines: Sequence[OrderLine]) -> Destination:
    """The order's own tax rates, and its own shipping unless these lines change that price."""
    order = change.order

    def today(some: Sequence[OrderLine]) -> Destination:
        rates = shipping_rates(_sale(order, order, (line.item for line in some)))
        return replace(_as_sold(order, some), rates=rates)

    old, new = today(change.lines), today(lines)
    same = _bill(order, lines, new).rate == _bill(order, change.lines, old).rate
    return _as_sold(order, lines) if same else new


def _shipping_as_sold(order: Order) -> list[Rate]:
    # The cheapest way's price, from what a coupon paid of it and what was left to pay.
    added_tax = 0 if order.includes_tax else order.shipping_tax
    waived = order.shipping + added_tax - order.shipping_total
    rest = charge(order.standard_shipping_total, 0, order.shipping_tax_rate, includes_tax=True)
    cheapest = waived + rest.total - (0 if order.includes_tax else rest.tax)
    return [
        Rate(order.shipping_method, order.shipping_name, order.shipping),
        Rate(None, "", cheapest),
    ]


def _bill(order: Order, lines: Sequence[OrderLine], to: Destination) -> Bill:
    """On the order's own coupons, and by its own shipping method if that is still offered."""
    items, offers = billing.items_of(lines), [Offer.from_json(each) for each in order.offers]
    bill = price(items, offers, to)
    if any(rate.id == order.shipping_method for rate in bill.rates):
        return price(items, offers, to, order.shipping_method)
    return bill


def _reprice(
    change: Change, lines: list[OrderLine], to: Destination, source: Source | None
) -> None:
    """Price these lines, put them in place of the order's own, and settle the difference."""
    order, was = change.order, copy(change.order)
    bill = _bill(order, lines, to)
    billing.write_lines(lines, bill)
    billing.write_totals(order, bill)
    if order.shipping_name != was.shipping_name:
        change.note(_("It now ships by: %s.") % order.shipping_name)
    if _terms(order, lines) == _terms(was, change.lines):
        return
    for code in filter(was.savings.get, bill.refusals):
        change.note(_("%s no longer applies: the order is below its minimum spend.") % code)
    cancelled = _cancelled(change.lines)
    change.replace_lines(lines)
    if order.status != Order.Status.UNPAID:
        # What was refunded stays refunded: cancelled units at their new price, and the delivery.
        refunded = 0 if documents.delivery_left(order) else was.shipping_total
        free = min(refunded, order.shipping_total)
        if order.total != was.total:
            rise = _cancelled(lines) - cancelled + free - refunded
            # What was too little to charge counts again, or small steps would add up to a gift.
            order.credited = min(max(0, order.credited - order.waived + rise), order.total)
            order.waived = 0
        documents.reissue(order, lines, free=free, payer=source)
    if order.total == was.total:
        change.note(_("The total stays %s.") % money.display(order.total))
        return
    change.note(
        _("The total is now %(new)s. It was %(old)s.")
        % {"new": money.display(order.total), "old": money.display(was.total)}
    )
    if order.credited:
        change.note(_("Of that, %s is cancelled or refunded.") % money.display(order.credited))
    funds.settle_difference(change, source)


def _cancelled(lines: Sequence[OrderLine]) -> Money:
    return sum(line.total - line.share(line.standing).total for line in lines)


def _terms(order: Order, lines: Sequence[OrderLine]) -> object:
    costs = [[getattr(line, each.name) for each in fields(Charge)] for line in lines]
    delivery = order.shipping, order.shipping_tax_rate, order.shipping_tax, order.shipping_total
    return [line.item for line in lines], costs, delivery
