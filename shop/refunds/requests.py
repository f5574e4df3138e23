"""A customer asks to send something back: a return, an exchange, or withdrawal from the order.

Staff can ask for them, for anything that has shipped. That needs no approval.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, time, timedelta

from django.db.models import prefetch_related_objects
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import Invalid, ShopError
from shop.core.money import Money
from shop.deposits import services as deposits
from shop.orders import amendments, closing, funds, gift_cards
from shop.orders.amendments import Swap
from shop.orders.changes import Change, Units, listing, summed
from shop.orders.models import Order, OrderLine
from shop.payments import refunds
from shop.payments.gateways import Kind
from shop.payments.sources import Source
from shop.refunds import cancellations, exchanges, notices, quotes, settlement
from shop.refunds.models import Return, ReturnItem
from shop.sales import stock


def returnable(order: Order, lines: Sequence[OrderLine]) -> dict[int, int]:
    """How many units of each line, by id, can be returned now. Each parcel has its own window."""
    delivered: Counter[int] = Counter()
    in_time: Counter[int] = Counter()
    closed: dict[int, datetime] = {}
    if any(line.kept for line in lines):
        now, days = timezone.now(), order.shop.return_days
        prefetch_related_objects([order], "parcels__lines")
        arrived = [
            (row.line_id, row.quantity, _end(parcel.delivered, days))
            for parcel in order.parcels.all()
            if parcel.delivered
            for row in parcel.lines.all()
        ]
        for pk, quantity, end in arrived:
            delivered[pk] += quantity
            if end <= now:
                closed[pk] = max(end, closed.get(pk, end))
            else:
                in_time[pk] += quantity
    if closed.keys() & in_time.keys():
        # What was asked for after a parcel's window had closed came out of the later parcels.
        asked = ReturnItem.objects.filter(line__in=closed, request__status__in=Return.STANDING)
        for pk, quantity, made in asked.values_list("line", "quantity", "request__created"):
            in_time[pk] -= quantity if made >= closed[pk] else 0
    return {
        line.pk: max(0, min(in_time[line.pk], delivered[line.pk] - line.returning - line.returned))
        for line in lines
    }


def request_return(
    change: Change, quantities: Mapping[int, int], reason: str = "", refund_to: Source | None = None
) -> Return:
    change.limit_repeats()
    units = _check(change, quantities)
    asked, change.pictured = _("We have your request to return the items below."), units
    change.note(_("Return requested: %s.") % listing(units), _("Return requested"), mailed=asked)
    items = [ReturnItem(line=line, quantity=quantity) for line, quantity in units.items()]
    request = Return(kind=Return.Kind.RETURN, reason=reason)
    return _file(change, request, items, refund_to)


def request_exchange(
    change: Change, swaps: Sequence[Swap], reason: str = "", source: Source | None = None
) -> Return:
    """Ask for other variants of the same products, or for the same again."""
    change.limit_repeats()
    _check(change, summed((each.line, each.quantity) for each in swaps))
    variants = amendments.lock_variants(change, swaps)
    items = []
    for each in swaps:
        line = change.line(each.line)
        item = amendments.replacement(line, each, variants)
        items.append(
            ReturnItem(
                line=line,
                quantity=each.quantity,
                replacement=variants[each.variant],
                replacement_price=item.unit_price,
            )
        )
        names = {"old": items[-1], "new": item.options or _("the same again")}
        change.note(
            _("Exchange requested: %(old)s, for %(new)s.") % names,
            _("Exchange requested"),
            mailed=_("We have your request to exchange %(old)s for %(new)s.") % names,
        )
    if not change.actor.is_staff:
        exchanges.require_offers_intact(change, items)
    stock.move(summed((variants[each.variant], -each.quantity) for each in swaps), change.order.pk)
    request = Return(kind=Return.Kind.EXCHANGE, reason=reason)
    return _file(change, request, items, source)


def require_withdrawable(order: Order) -> None:
    """The period for withdrawing begins when the last parcel has come."""
    if order.is_closed:
        raise ShopError("order_closed", _("This order is already closed."))
    arrived = _arrival(order)
    if arrived and timezone.now() >= _end(arrived, order.shop.withdrawal_days):
        raise ShopError("window_closed", _("The withdrawal period is over. Ask for a return."))
    for each in order.returns.all():
        if each.kind == Return.Kind.WITHDRAWAL and each.status in Return.STANDING:
            raise ShopError("already_withdrawn", _("You have already withdrawn from this order."))
        if each.kind == Return.Kind.EXCHANGE and each.is_open:
            raise ShopError("exchange_open", _("Cancel the open exchange first, then withdraw."))


def withdraw(change: Change, reason: str = "", refund_to: Source | None = None) -> Return | None:
    """Withdraw from the whole order. What has not shipped is refunded at once, and the rest, with
    standard delivery and any fees, when it is back."""
    order = change.order
    require_withdrawable(order)
    change.note(_("We acknowledge your withdrawal from this order."), _("Withdrawal acknowledged"))
    # A gift card that has been spent must not keep anyone from withdrawing from the rest.
    keeps_cards = change.to_ship and gift_cards.any_spent(change)
    if not (keeps_cards or any(line.shipped for line in change.lines)):
        order.cancel_reason = reason or _("Withdrawn")
        notices.note_reason(change, reason)
        closing.close(change, Order.Status.CANCELLED, refund_to)
        notices.tell_staff(change, _("Order %s was withdrawn: do not ship it") % order.pk)
        return None
    if gift_cards.standing(change.lines):
        change.note(_("The gift cards that you bought stay as they are."))
    if unshipped := {line.pk: count for line, count in change.to_ship.items()}:
        none_shipped = dict.fromkeys(unshipped, 0)
        credit = cancellations.Credit(unshipped, reason=_("Withdrawn"), shipped=none_shipped)
        cancellations.refund(change, credit, refund_to)
    # A withdrawal needs no approval, and covers what was asked for before it.
    order.returns.filter(status=Return.Status.REQUESTED).update(status=Return.Status.APPROVED)
    request = Return(order=order, status=Return.Status.APPROVED)
    units = {line: line.kept for line in change.lines if line.kept}
    if not units:
        # With nothing more to send, the delivery waits only for what is already on its way back.
        request = order.returns.filter(status__in=Return.OPEN).first() or request
    request.kind, request.reason = Return.Kind.WITHDRAWAL, reason or request.reason
    if not (units or request.pk):
        return _settle_at_once(change, request, refund_to)
    if to_send := _still_to_send(change):
        notices.ask_to_send(change, to_send)
    items = [ReturnItem(line=line, quantity=quantity) for line, quantity in units.items()]
    return _file(change, request, items, refund_to)


def _still_to_send(change: Change) -> Units:
    """All that the customer still has, whether or not an earlier request covers it."""
    earlier = ReturnItem.objects.filter(
        request__order=change.order, request__status__in=Return.OPEN
    )
    awaited = summed((change.line(item.line_id), item.awaited) for item in earlier)
    return Counter({line: line.kept for line in change.lines}) + awaited


def _settle_at_once(change: Change, request: Return, source: Source | None) -> Return:
    """A withdrawal when everything is back already, which leaves only the delivery to refund."""
    _save(change, request, source)
    settlement.settle(change, request, [])
    if not request.refund:
        change.note(_("Nothing is left to refund."))
    notices.tell_staff(change, f"{request}, {change.order}")
    return request


def _end(delivered: datetime, days: int) -> datetime:
    """A period begins on the day after delivery, and runs to the end of its last day."""
    zone = timezone.get_default_timezone()
    day_after = timezone.localdate(delivered, zone) + timedelta(days=days + 1)
    return datetime.combine(day_after, time.min, zone)


def _arrival(order: Order) -> datetime | None:
    """When the last of what was bought came, if it has. Replacements do not count."""
    if not (parcels := list(order.parcels.all())):
        is_emailed = order.status == Order.Status.DELIVERED
        return order.documents.earliest("pk").created if is_emailed else None
    lines = list(order.lines.all())
    bought = {line.pk: line.to_ship for line in lines if not line.replaces_id}
    if len(bought) < len(lines):
        parcels = [p for p in parcels if any(row.line_id in bought for row in p.lines.all())]
    arrivals = [parcel.delivered for parcel in parcels if parcel.delivered]
    is_coming = any(bought.values()) or any(parcel.is_awaited for parcel in parcels)
    return None if is_coming else max(arrivals, default=None)


def _check(change: Change, quantities: Mapping[int, int]) -> Units:
    if not (units := change.units(quantities)):
        raise Invalid("required", _("Say which items to send back."), field="items")
    limits = returnable(change.order, change.lines)
    if change.actor.is_staff:
        if late := {line: count for line, count in units.items() if count > limits[line.pk]}:
            beyond = _("Past the return period, or not yet marked as delivered: %s.")
            change.staff_notes.append(beyond % listing(late))
        limits = {line.pk: line.kept for line in change.lines}
    for line, quantity in units.items():
        if quantity <= limits[line.pk]:
            continue
        if line.fee:
            why = _("%(item)s is a charge, so there is nothing to send back.")
        elif line.gift_card:
            why = _("%(item)s came by email, so there is nothing to send back. Ask staff.")
        elif not line.shipped:
            why = _("%(item)s has not shipped. Cancel the order, or withdraw from it.")
        elif quantity <= line.kept and change.order.parcels.filter(delivered=None).exists():
            why = _("%(item)s is still on its way. Confirm receipt first.")
        elif quantity <= line.kept:
            why = _("The time for returning %(item)s is over. Ask staff for help.")
        else:
            why = _("Only %(count)s of %(item)s can still be returned.")
        raise ShopError("not_returnable", why % {"item": line, "count": limits[line.pk]})
    return units


def _file(
    change: Change, request: Return, items: list[ReturnItem], source: Source | None
) -> Return:
    order = request.order = change.order
    change.email = "order_return"
    if change.actor.is_staff and request.status == Return.Status.REQUESTED:
        request.status = Return.Status.APPROVED
        notices.ask_to_send(change, summed((item.line, item.quantity) for item in items))
    _save(change, request, source)
    for item in items:
        item.request = request
        item.line.returning += item.quantity
    ReturnItem.objects.bulk_create(items)
    change.save_counts()
    if request.status == Return.Status.REQUESTED:
        change.note(_("We will answer by email. Please wait for that before you send anything."))
    change.steps += quotes.already_refunded(order, [item.line for item in items])
    request.refund = quotes.update(change, request)[request]
    change.note(_promise(order, request.refund - request.refunded, source))
    if not change.actor.is_staff:
        notices.tell_staff(change, f"{request}, {order}")
    return request


def _save(change: Change, request: Return, source: Source | None) -> None:
    if source:
        request.gateway, request.method = source.gateway.name, source.method
    notices.note_reason(change, request.reason)
    request.refund = request.refunded
    request.save()


def _promise(order: Order, refund: Money, source: Source | None) -> str:
    """Say what will happen to the money, and refuse now what could not be done then."""
    if order.cash_awaited and refund:
        words = _("Once we have it back, and your payment has reached us, we refund %s.")
        if refund < 0:
            words = _("Once we have it back, and your payment has reached us, we ask for %s more.")
        return words % money.display(abs(refund))
    if refund < 0:
        payer, amount = source or funds.usual_source(order), order.due - refund
        if payer and funds.is_too_little(order, payer, amount):
            return _(
                "The difference of %s is too little to charge, so it is on us."
            ) % money.display(amount)
        if payer and payer.gateway.kind == Kind.DEPOSIT and order.customer:
            deposits.require(deposits.balance(order.customer), amount)
        return _("Once we have it back, you pay %(amount)s (%(how)s).") % {
            "amount": money.display(amount),
            "how": payer.label if payer else _("as you choose"),
        }
    holdings = refunds.holdings(funds.payments_of(order))
    parts = refunds.split(holdings, max(0, refund - order.due), source)
    if refund and not parts:
        return _("Once we have it back, %s comes off what is still to pay.") % money.display(refund)
    if not parts:
        return _("No money will change hands.")
    return _("Once we have it back, we refund %s.") % ", ".join(
        _("%(amount)s (%(how)s)") % funds.money_and_method(part) for part in parts
    )
