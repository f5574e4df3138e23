"""The one email that tells a customer of a change to their order."""

from collections.abc import Mapping
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.db.models import Sum, prefetch_related_objects
from django.utils import timezone
from django.utils.translation import gettext as _

from shop.accounts import emails
from shop.core import money, numbers
from shop.core.money import Money
from shop.jobs import mail
from shop.jobs import services as jobs
from shop.orders import access, signals
from shop.orders.models import Order, OrderLine, Parcel, ParcelLine

if TYPE_CHECKING:
    from shop.orders.changes import Change

#: An email's template is named after the first of these that its change announced.
EVENTS = (
    signals.order_cancelled,
    signals.order_shipped,
    signals.order_paid,
    signals.order_placed,
    signals.order_refunded,
)
#: Whoever pays online within this time is sent the confirmation alone.
TIME_TO_PAY = timedelta(minutes=5)

Row = dict[str, Any]


def tell(change: "Change") -> None:
    order = change.order
    if not (change.subject and _may_mail(change)):
        return
    names = [*[each.name for each in EVENTS if each in change.events][:1], change.email, "order"]
    if change.email == "order_delivered":  # which is later news than any signal's
        names.insert(0, change.email)
    email = subject_for(order, change.subject), [name for name in dict.fromkeys(names) if name]
    news = [words for step in change.steps if (words := change.mailed.get(step, step))]
    is_new = signals.order_placed in change.events and order.status == Order.Status.UNPAID
    if is_new and change.is_paying_online:
        jobs.schedule(send_if_still_unpaid, order.pk, *email, news, at=timezone.now() + TIME_TO_PAY)
    else:
        _send(order, *email, news, _details(change))


def subject_for(order: Order, words: str) -> str:
    return words if str(order) in words else f"{order}: {words}"


def send_if_still_unpaid(pk: int, subject: str, names: list[str], news: list[str]) -> None:
    """Not if anything has happened since, which it would contradict."""
    order = Order.objects.get(pk=pk)
    changes = order.history.filter(staff_only=False).order_by().values("created").distinct()
    if order.status == Order.Status.UNPAID and changes.count() == 1:
        _send(order, subject, names, news, receipt(order, list(order.lines.all())))


def _send(order: Order, subject: str, names: list[str], news: list[str], details: Row) -> None:
    context = {"name": order.name, "news": news, "link": access.link(order)} | details
    mail.send(order.email, subject, about=order, templates=names, context=context)


def _may_mail(change: "Change") -> bool:
    """Anyone can place an order under anyone's address, until it comes to paying."""
    order = change.order
    return (
        change.actor.is_staff
        or access.was_paid(order)
        or emails.is_proven(order.customer, order.email)
        or mail.allows(order.email, "order", network=change.actor.network, a_day=10)
    )


def _details(change: "Change") -> Row:
    """Worked out now, since the order may have moved on by the time that the email goes."""
    order = change.order
    context: Row = {"pay_link": access.pay_link(order) if change.by_link else None}
    is_receipt = change.events & {signals.order_placed, signals.order_paid}
    if order.is_closed:
        if signals.order_cancelled in change.events:
            context["items"] = items({line: line.quantity for line in change.goods})
    elif change.parcels:
        context |= _parcels(change)
    elif is_receipt or change.email == "order_changed":
        prefetch_related_objects([line for line in change.lines if line.replaces_id], "replaces")
        context |= receipt(order, change.lines)
    else:
        context["items"] = items(change.pictured)
    return context


def _parcels(change: "Change") -> Row:
    packed = ParcelLine.objects.filter(parcel__in=change.parcels).order_by("line")
    counts = packed.values_list("line").annotate(Sum("quantity"))
    lines = {line.pk: line for line in change.lines}
    return {
        "parcels": [tracking(each) for each in change.parcels],
        "items": items({lines[pk]: quantity for pk, quantity in counts}),
        "to_follow": items(change.to_ship),
    }


def tracking(parcel: Parcel) -> Row:
    name = f"{parcel.carrier} {parcel.tracking_number}".strip()
    return {"name": name, "url": parcel.tracking_url, "status": str(parcel.status)}


def items(units: Mapping[OrderLine, int]) -> list[Row]:
    return [_item(line, quantity) for line, quantity in units.items()]


def receipt(order: Order, lines: list[OrderLine]) -> Row:
    priced = [
        _item(line, line.quantity)
        | {"amount": money.display(line.subtotal)}
        | {"note": _("Cancelled: %s") % line.cancelled if line.cancelled else ""}
        for line in lines
    ]
    is_emailed = all(line.gift_card for line in lines)
    return {"items": priced, "totals": _totals(order), "is_emailed": is_emailed}


def _item(line: OrderLine, quantity: int) -> Row:
    names = {"name": line.name, "options": line.options}
    return names | {"quantity": quantity, "variant": line.variant_id}


def _totals(order: Order) -> list[Row]:
    shipping = _sum(f"{_('Shipping')} ({order.shipping_name})", order.shipping)
    rows = [
        _sum(_("Subtotal"), order.subtotal),
        shipping if order.shipping else shipping | {"amount": _("Free")},
        *(_sum(name, -amount) for name, amount in order.named_savings),
    ]
    taxes = [(f"{x.label} ({numbers.percent(x.percent)})", x.amount) for x in order.levies]
    taxes = [(name, amount) for name, amount in taxes or [(_("Tax"), order.tax)] if amount]
    if order.tax_deducted:
        rows.append(_sum(_("Less tax"), -order.tax_deducted))
    if not order.includes_tax:
        rows += [_sum(*each) for each in taxes]
    rows.append(_sum(_("Total"), order.total) | {"is_sum": True})
    if order.includes_tax:
        rows += [_sum(_("Including %s") % name, amount) for name, amount in taxes]
    if order.credited:
        rows.append(_sum(_("Cancelled or refunded"), -order.credited))
    if order.due not in (0, order.total):
        rows += [_sum(_("Paid"), -order.held)] if order.held else []
        rows.append(_sum(_("Still to pay"), order.due))
    return rows


def _sum(label: str, amount: Money) -> Row:
    return {"label": label, "amount": money.display(amount)}
