"""Paying out for what has come back: its credit, its replacements, and the money."""

from collections import Counter

from django.db import transaction
from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import ShopError
from shop.core.money import Money
from shop.orders import deliveries, documents, funds, lost_offers
from shop.orders.changes import Change, Units, summed
from shop.orders.models import OrderLine
from shop.payments import charges, sources
from shop.payments.sources import Source
from shop.refunds import exchanges, quotes
from shop.refunds.exchanges import Exchange
from shop.refunds.models import Return, ReturnItem

PERMISSION = "refunds.settle_return"


def settle(change: Change, request: Return, items: list[ReturnItem]) -> None:
    """Settle the units that have arrived. A withdrawal's delivery and fees go with the last."""
    order, units = change.order, arrived(items)
    is_whole = not any(item.awaited for item in items)
    source, owed = sources.again(request.gateway, request.method), order.owed
    change.steps += quotes.already_refunded(order, units)
    refunded = exchanges.not_exchanged((item, item.unsettled) for item in items)
    held_back = lost_offers.hold_back(change, refunded)
    exchanges.add_replacements(change, _exchanges(items), source)
    with_delivery = is_whole and request.kind == Return.Kind.WITHDRAWAL
    delivery = order.standard_shipping_total if with_delivery else 0
    fees = change.standing_fees if with_delivery else {}
    documents.credit(order, str(request), units | fees, delivery=delivery, held_back=held_back)
    for line, quantity in fees.items():
        line.cancelled += quantity
    amount = owed - order.owed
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
    _move_money(change, source, amount)


def arrived(items: list[ReturnItem]) -> Units:
    """The units that are back and not yet settled."""
    return +summed((item.line, item.unsettled) for item in items)


def _exchanges(items: list[ReturnItem]) -> list[Exchange]:
    found = []
    ahead: Counter[OrderLine] = Counter()
    for item in items:
        found.append(Exchange.of(item, item.unsettled, ahead[item.line]))
        ahead[item.line] += item.unsettled
    return [each for each in found if each]


def _move_money(change: Change, source: Source | None, refund: Money) -> None:
    """Settle as the customer asked. If that can no longer be done, the goods are still received."""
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
    if (due := change.order.due) and not change.order.on_delivery:
        change.note(_("What is left ships once %s is paid.") % money.display(due))
