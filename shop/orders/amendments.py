"""Changing an order's address or variants, before preparation starts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from django.utils.translation import gettext as _

from shop.accounts.models import Postal
from shop.core import money
from shop.core.errors import Invalid, ShopError
from shop.core.money import Money
from shop.coupons.offers import Offer
from shop.orders import billing, documents, funds
from shop.orders.changes import Change
from shop.orders.models import Order, OrderLine
from shop.payments.sources import Source
from shop.pricing.destinations import Destination, destination
from shop.pricing.lines import Bill, Charge, Item
from shop.pricing.models import ShippingMethod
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
    """Deliver elsewhere. In another country or region, shipping and tax are worked out again."""
    order = change.order
    funds.require_open(order)
    moved = _place(order) != _place(address)
    for name, value in address.postal().items():
        setattr(order, name, value)
    change.note(
        _("Delivery address changed to: %s.") % ", ".join(order.postal_lines()), _("New address")
    )
    if moved:
        _reprice(change, [(line.pk, line.item) for line in change.lines], _today(order), source)


def swap(change: Change, swaps: Sequence[Swap], source: Source | None = None) -> None:
    """Swap units for other variants of the same products, and settle the difference."""
    funds.require_open(change.order)
    if not swaps:
        raise Invalid("required", _("Say which items to swap."), field="items")
    variants = lock_variants(change, swaps)
    left = {line.pk: line.to_ship for line in change.lines}
    moves: Counter[Variant] = Counter()
    added: list[tuple[int | None, Item]] = []
    for each in swaps:
        line = change.line(each.line)
        if each.variant == line.variant_id:
            raise Invalid("same_variant", _("Choose a variant other than the one ordered."))
        if not 0 < each.quantity <= left[line.pk]:
            raise Invalid("quantity", _("The order does not have that many of %s.") % line)
        item = replacement(line, each, variants)
        left[line.pk] -= each.quantity
        moves[variants[line.variant_id]] += each.quantity
        moves[variants[each.variant]] -= each.quantity
        added.append((None, item))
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
    stock.move(moves, change.order.pk)
    kept = [(line.pk, replace(line.item, quantity=left[line.pk])) for line in change.lines]
    items = [*(each for each in kept if each[1].quantity), *added]
    _reprice(change, items, _as_sold(change, [item for _pk, item in items]), source)


def lock_variants(change: Change, swaps: Sequence[Swap]) -> dict[int, Variant]:
    return stock.lock(
        pk for each in swaps for pk in (each.variant, change.line(each.line).variant_id)
    )


def replacement(line: OrderLine, wanted: Swap, variants: dict[int, Variant]) -> Item:
    """What replaces some units. If the two variants cost the same today, the price stays."""
    new = variants.get(wanted.variant)
    if new is None or new.product_id != line.product_id or not new.for_sale:
        raise Invalid(
            "other_product", _("Choose one of the variants of %s that are on sale.") % line.name
        )
    even = new.price == variants[line.variant_id].price
    unit_price: Money = line.unit_price if even else new.price
    return replace(Item.of(new, wanted.quantity), unit_price=unit_price, tax_class=line.tax_class)


def _place(address: Postal) -> tuple[str, str]:
    country = str(address.country)
    return country, region_code(country, address.region) or address.region.casefold()


def _today(order: Order) -> Destination:
    return replace(destination(str(order.country), order.region), includes_tax=order.includes_tax)


def _as_sold(change: Change, items: Sequence[Item]) -> Destination:
    """The order's own tax rates, and its own shipping unless these items change that price."""
    order = change.order
    to = replace(
        _today(order),
        tax_rates={line.tax_class: line.tax_rate for line in change.lines},
        shipping_tax_rate=order.shipping_tax_rate,
    )
    before = _bill(order, [line.item for line in change.lines], to)
    if _bill(order, items, to).rate != before.rate:
        return to
    # The cheapest way's price, from what a coupon paid of it and what was left to pay.
    waived = order.discount - sum(line.discount for line in change.lines)
    rest = charge(order.standard_shipping_total, 0, order.shipping_tax_rate, includes_tax=True)
    cheapest = waived + rest.total - (0 if order.includes_tax else rest.tax)
    chosen = ShippingMethod(
        pk=order.shipping_method, name=order.shipping_name, price=order.shipping
    )
    return replace(to, methods=[chosen, ShippingMethod(price=cheapest)])


def _bill(order: Order, items: Sequence[Item], to: Destination) -> Bill:
    """On the order's own coupons, and by its own shipping method if that is still offered."""
    offers = [Offer.from_json(each) for each in order.offers]
    bill = price(items, offers, to)
    if any(rate.id == order.shipping_method for rate in bill.rates):
        return price(items, offers, to, order.shipping_method)
    return bill


def _reprice(
    change: Change, items: Sequence[tuple[int | None, Item]], to: Destination, source: Source | None
) -> None:
    """Price these items, each with the id of its line if it has one, and settle the difference."""
    order = change.order
    bill = _bill(order, [item for _pk, item in items], to)

    lines = billing.lines_of(order, bill)
    for line, (pk, _item) in zip(lines, items, strict=True):
        line.pk = pk
    before, total, shipping = _terms(order, change.lines), order.total, order.shipping_name
    lost = [code for code in bill.refusals if code in order.savings]
    billing.write_totals(order, bill)
    if order.shipping_name != shipping:
        change.note(_("It now ships by: %s.") % order.shipping_name)
    if _terms(order, lines) == before:
        return
    if order.credited or any(line.cancelled for line in change.lines):
        raise ShopError(
            "partly_refunded", _("Part of this order was refunded. Cancel it, and order again.")
        )
    change.lines = _replace_lines(order, lines)
    for code in lost:
        change.note(_("%s no longer applies: the order is below its minimum spend.") % code)
    if order.status != Order.Status.UNPAID:
        documents.reverse(order, _("Replaced by a new invoice"))
        documents.invoice(order, change.lines)
    if order.total == total:
        change.note(_("The total stays %s.") % money.display(total))
    else:
        change.note(
            _("The total is now %(new)s. It was %(old)s.")
            % {"new": money.display(order.total), "old": money.display(total)}
        )
        funds.settle_difference(change, source)


def _terms(order: Order, lines: Sequence[OrderLine]) -> object:
    costs = [[getattr(line, each.name) for each in fields(Charge)] for line in lines]
    return [line.item for line in lines], costs, order.shipping_total, order.shipping_tax


def _replace_lines(order: Order, lines: list[OrderLine]) -> list[OrderLine]:
    order.lines.exclude(pk__in=[line.pk for line in lines if line.pk]).delete()
    for line in lines:
        line.save()
    return lines
