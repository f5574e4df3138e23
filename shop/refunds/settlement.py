"""Paying out for what has come back: its credit, its replacements, and the money."""

from collections import Counter
from dataclasses import replace

from django.db import transaction
from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import ShopError
from shop.core.money import Money
from shop.coupons.models import Coupon
from shop.orders import deliveries, documents, funds
from shop.orders.changes import Change, Units, listing
from shop.orders.models import Order, OrderLine
from shop.payments import charges, sources
from shop.pricing.lines import Item
from shop.refunds.exchanges import replacement_line
from shop.refunds.models import Return, ReturnItem

PERMISSION = "refunds.settle_return"


def settle(change: Change, request: Return, items: list[ReturnItem]) -> None:
    """Settle the units that have arrived. A withdrawal's delivery goes back with the last."""
    order, units = change.order, arrived(items)
    is_whole = not any(item.awaited for item in items)
    added = _add_replacements(change, _replacements(items))
    with_delivery = is_whole and request.kind == Return.Kind.WITHDRAWAL
    delivery = order.standard_shipping_total if with_delivery else 0
    credited = documents.credit(order, str(request), units, delivery=delivery)
    amount = credited - sum(line.total for line in added)
    request.refunded += amount
    request.status = Return.Status.RECEIVED if is_whole else Return.Status.APPROVED
    if is_whole:
        request.refund = request.refunded
    request.save()
    for item in items:
        item.line.returning -= item.unsettled
        item.line.returned += item.unsettled
        item.settled, item.restocked = item.received, 0
    ReturnItem.objects.bulk_update(items, ["settled", "restocked"])
    change.save_counts()
    deliveries.update_status(change)
    _move_money(change, request, amount)


def arrived(items: list[ReturnItem]) -> Units:
    """The units that are back and not yet settled."""
    units: Counter[OrderLine] = Counter()
    for item in items:
        units[item.line] += item.unsettled
    return +units


def estimate(order: Order, items: list[ReturnItem]) -> Money:
    """What settling the units that have arrived would give back."""
    worth = sum(line.worth(quantity) for line, quantity in arrived(items).items())
    return min(worth - sum(line.total for line in _replacements(items)), order.owed)


def _replacements(items: list[ReturnItem]) -> list[OrderLine]:
    added = []
    seen: Counter[OrderLine] = Counter()
    for each in items:
        if each.replacement is None or each.replacement_price is None or not each.unsettled:
            continue
        line, quantity = each.line, each.unsettled
        item = replace(Item.of(each.replacement, quantity), unit_price=each.replacement_price)
        added.append(replacement_line(line, item, line.worth(quantity, after=seen[line])))
        seen[line] += quantity
    return added


def _add_replacements(change: Change, added: list[OrderLine]) -> list[OrderLine]:
    order = change.order
    if added:
        change.lines += OrderLine.objects.bulk_create(added)
        order.subtotal += sum(line.item.subtotal for line in added)
        _carry_over(order, sum(line.discount for line in added))
        order.tax += sum(line.tax for line in added)
        order.total += sum(line.total for line in added)
        documents.invoice(order, added, delivery=False)
        change.note(_("We will send: %s.") % listing({line: line.quantity for line in added}))
    return added


def _carry_over(order: Order, discount: Money) -> None:
    """Count the replacements' discount under the coupons that it came from."""
    on_goods = [each["code"] for each in order.offers if each["kind"] != Coupon.Kind.FREE_SHIPPING]
    saved = {code: order.savings[code] for code in on_goods if code in order.savings}
    for code, part in zip(saved, money.share(discount, list(saved.values())), strict=True):
        order.savings[code] += part
    order.discount += discount


def _move_money(change: Change, request: Return, refund: Money) -> None:
    """Settle as the customer asked. If that can no longer be done, the goods are still received."""
    source = sources.again(request.gateway, request.method)
    steps = list(change.steps)
    try:
        with transaction.atomic():
            if refund < 0:
                funds.settle_difference(change, source)
            elif refund:
                charges.abandon(funds.payments_of(change.order))
                funds.balance(change, source)
    except ShopError:
        change.steps = steps
        charges.abandon(funds.payments_of(change.order))
        funds.balance(change)
    if due := change.order.due:
        change.note(_("What is left ships once %s is paid.") % money.display(due))
