"""Changing an order's address or variants, before preparation starts."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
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
    """Deliver elsewhere. Tax follows the country and region, and shipping the zone."""
    order = change.order
    funds.require_open(order)
    change.limit_repeats()
    to = _moved(order, address) if _place(order) != _place(address) else None
    with lapsing.undoable(change):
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
        if each.variant == line.variant_id:
            raise Invalid("same_variant", _("Choose a variant other than the one ordered."))
        if not 0 < each.quantity <= kept[line].to_ship:
            raise Invalid("quantity", _("The order does not have that many of %s.") % line)
        item = replacement(line, each, variants)
        even &= item.unit_price == line.unit_price
        allowance = line.allowance_on(each.quantity, after=line.quantity - kept[line].quantity)
        kept[line].quantity -= each.quantity
        kept[line].allowance -= allowance
        origin = line.split_from or line.pk
        added.append(OrderLine(order=order, **asdict(item), split_from=origin, allowance=allowance))
        moves[variants[line.variant_id]] += each.quantity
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
        _reprice(change, lines, _as_sold(change) if even else _swapped(change, lines), source)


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


def _today(order: Order, address: Postal) -> Destination:
    to = destination(str(address.country), address.region)
    return replace(to, includes_tax=order.includes_tax)


def _moved(order: Order, address: Postal) -> Destination:
    """Today's tax at that address, and the order's own shipping unless it is in another zone."""
    to = _today(order, address)
    same_zone = order.country == address.country
    with suppress(ShopError):
        same_zone = same_zone or _today(order, order).methods == to.methods
    return replace(to, methods=_shipping_as_sold(order)) if same_zone else to


def _as_sold(change: Change) -> Destination:
    order = change.order
    rates = {line.tax_class: line.tax_rate for line in change.lines}
    return Destination(_shipping_as_sold(order), rates, order.shipping_tax_rate, order.includes_tax)


def _swapped(change: Change, lines: Sequence[OrderLine]) -> Destination:
    """The order's own tax rates, and its own shipping unless these lines change that price."""
    order, sold = change.order, _as_sold(change)
    today = replace(sold, methods=_today(order, order).methods)
    same = _bill(order, lines, today).rate == _bill(order, change.lines, today).rate
    return sold if same else today


def _shipping_as_sold(order: Order) -> list[ShippingMethod]:
    # The cheapest way's price, from what a coupon paid of it and what was left to pay.
    added_tax = 0 if order.includes_tax else order.shipping_tax
    waived = order.shipping + added_tax - order.shipping_total
    rest = charge(order.standard_shipping_total, 0, order.shipping_tax_rate, includes_tax=True)
    cheapest = waived + rest.total - (0 if order.includes_tax else rest.tax)
    chosen = ShippingMethod(
        pk=order.shipping_method, name=order.shipping_name, price=order.shipping
    )
    return [chosen, ShippingMethod(price=cheapest)]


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
    cancelled, change.lines = _cancelled(change.lines), _replace_lines(order, lines)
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


def _replace_lines(order: Order, lines: list[OrderLine]) -> list[OrderLine]:
    order.lines.exclude(pk__in=[line.pk for line in lines if line.pk]).delete()
    for line in lines:
        line.save()
    return lines
