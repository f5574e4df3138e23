"""What becomes of a request to send something back."""

from collections import Counter
from dataclasses import replace

from django.db import transaction
from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import Invalid, NotFound, ShopError
from shop.core.money import Money
from shop.coupons.models import Coupon
from shop.orders import closing, deliveries, documents, funds
from shop.orders.changes import Change, Units, listing
from shop.orders.models import Order, OrderLine
from shop.payments import charges, sources
from shop.pricing.lines import Item
from shop.refunds.exchanges import replacement_line
from shop.refunds.models import Return, ReturnItem
from shop.sales import stock


def approve(change: Change, return_id: int, answer: str = "") -> None:
    """Ask the customer to send the items. `answer` can say how."""
    request, items = _open(change, return_id)
    if request.status == Return.Status.APPROVED:
        raise ShopError("already_approved", _("It is already approved. Receive it when it comes."))
    _decide(change, request, Return.Status.APPROVED, answer)
    change.note(_("Please send back: %s.") % listing(_units(items)))


def reject(change: Change, return_id: int, answer: str) -> None:
    if not answer.strip():
        raise Invalid("required", _("Tell the customer why."), field="answer")
    _drop(change, return_id, Return.Status.REJECTED, answer)


def cancel(change: Change, return_id: int) -> None:
    """The customer keeps the items after all."""
    # A withdrawal refunds delivery because everything goes back, these items too.
    standing = (*Return.OPEN, Return.Status.RECEIVED)
    withdrawals = change.order.returns.filter(kind=Return.Kind.WITHDRAWAL, status__in=standing)
    if withdrawals.exclude(pk=return_id).exists():
        raise ShopError("already_withdrawn", _("You have already withdrawn from this order."))
    _drop(change, return_id, Return.Status.CANCELLED)


def receive(change: Change, return_id: int, *, restock: bool, answer: str = "") -> None:
    """The items are back: credit them, add any replacements to the order, and settle."""
    order = change.order
    request, items = _open(change, return_id)
    units = _units(items)
    _decide(change, request, Return.Status.RECEIVED, answer)
    if restock and units:
        closing.restock(change, units)
        change.note(_("Back in stock: %s.") % listing(units))
    added = _add_replacements(change, items)
    delivery = order.standard_shipping_total if request.kind == Return.Kind.WITHDRAWAL else 0
    credited = documents.credit(order, str(request), units, delivery=delivery)
    request.refund = credited - sum(line.total for line in added)
    request.save()
    for line, quantity in units.items():
        line.returning -= quantity
        line.returned += quantity
    change.save_counts()
    deliveries.update_status(change)
    _settle(change, request)


def _open(change: Change, return_id: int) -> tuple[Return, list[ReturnItem]]:
    request = change.order.returns.filter(pk=return_id).first()
    if request is None:
        raise NotFound(_("There is no such return. Check its id."))
    if not request.is_open:
        raise ShopError(
            "return_closed", _("It is closed already: %s.") % request.get_status_display()
        )
    items = list(request.items.select_related("replacement__product"))
    for item in items:
        item.line = change.line(item.line_id)
    return request, items


def _units(items: list[ReturnItem]) -> Units:
    units: Counter[OrderLine] = Counter()
    for item in items:
        units[item.line] += item.quantity
    return units


def _decide(change: Change, request: Return, status: Return.Status, answer: str) -> None:
    request.status, request.answer = status, answer or request.answer
    request.save()
    headline = f"{request}: {status.label}"
    change.note(f"{headline}. {answer}".strip(), headline)


def _drop(change: Change, return_id: int, status: Return.Status, answer: str = "") -> None:
    request, items = _open(change, return_id)
    _decide(change, request, status, answer)
    held: Counter[int] = Counter()
    for item in items:
        item.line.returning -= item.quantity
        if item.replacement_id:
            held[item.replacement_id] += item.quantity
    change.save_counts()
    stock.put_back(held, change.order.pk)


def _add_replacements(change: Change, items: list[ReturnItem]) -> list[OrderLine]:
    order, added = change.order, []
    seen: Counter[OrderLine] = Counter()
    for each in items:
        if each.replacement is None or each.replacement_price is None:
            continue
        line = each.line
        item = replace(Item.of(each.replacement, each.quantity), unit_price=each.replacement_price)
        added.append(replacement_line(line, item, line.worth(each.quantity, after=seen[line])))
        seen[line] += each.quantity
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


def _settle(change: Change, request: Return) -> None:
    """Settle as the customer asked. If that can no longer be done, the goods are still received."""
    source = sources.again(request.gateway, request.method)
    steps = list(change.steps)
    try:
        with transaction.atomic():
            if request.refund < 0:
                funds.settle_difference(change, source)
            elif request.refund:
                charges.abandon(funds.payments_of(change.order))
                funds.balance(change, source)
    except ShopError:
        change.steps = steps
        charges.abandon(funds.payments_of(change.order))
        funds.balance(change)
    if due := change.order.due:
        change.note(_("What is left ships once %s is paid.") % money.display(due))
