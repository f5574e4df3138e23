"""What becomes of a request to send something back."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from shop.core.errors import Invalid, NotFound, ShopError
from shop.orders import closing
from shop.orders.changes import Change, Units, by_variant, listing, summed
from shop.orders.models import OrderLine
from shop.refunds import notices, settlement
from shop.refunds.models import Return, ReturnItem
from shop.sales import stock


@dataclass(frozen=True)
class Arrival:
    """Units of a line that have come back."""

    line: int
    quantity: int
    #: Whether they can be sold again. None: as the rest of the parcel.
    restock: bool | None = None


def approve(change: Change, return_id: int, answer: str = "") -> None:
    """Ask the customer to send the items. `answer` can say how."""
    request, items = _open(change, return_id)
    require_undecided(request)
    request.status = Return.Status.APPROVED
    words = _("%s is approved"), _("We have approved your request.")
    _tell_customer(change, request, request.get_status_display(), words, answer)
    notices.ask_to_send(change, awaited(items))


def reject(change: Change, return_id: int, answer: str) -> None:
    """Refuse all that is not yet settled, whether or not it has arrived."""
    if not answer.strip():
        raise Invalid("required", _("Tell the customer why."), field="answer")
    request, items = _open(change, return_id)
    _take_out_of_stock(change, items)
    for item in items:
        item.received = item.settled
    _drop_awaited(change, request, items, Return.Status.REJECTED, answer)


def cancel(change: Change, return_id: int, answer: str = "") -> None:
    """The customer keeps what has not come back after all."""
    request, items = _open(change, return_id)
    # A withdrawal refunds delivery because everything goes back, these items too.
    others = change.order.returns.filter(status__in=Return.STANDING).exclude(pk=return_id)
    if not change.actor.is_staff and others.filter(kind=Return.Kind.WITHDRAWAL).exists():
        raise ShopError("already_withdrawn", _("You have already withdrawn from this order."))
    if items and not awaited(items):
        raise ShopError("already_arrived", _("All of it is already back with us."))
    _drop_awaited(change, request, items, Return.Status.CANCELLED, answer)


def receive(
    change: Change,
    return_id: int,
    *,
    restock: bool,
    answer: str = "",
    arrivals: Sequence[Arrival] = (),
) -> None:
    """Book in these units, or else all that are awaited. Staff who may pay out settle them too."""
    request, items = _open(change, return_id)
    to_come = awaited(items)
    if request.status == Return.Status.ARRIVED and not to_come:
        raise ShopError("already_arrived", _("All of it is already back with us."))
    came: Counter[OrderLine] = Counter()
    shelved: Counter[OrderLine] = Counter()
    for each in arrivals or [Arrival(line.pk, quantity) for line, quantity in to_come.items()]:
        ((line, quantity),) = change.units({each.line: each.quantity}).items()
        came[line] += quantity
        if came[line] > to_come.get(line, 0):
            names = {"count": to_come.get(line, 0), "item": line}
            raise ShopError("quantity", _("Only %(count)s of %(item)s still to come.") % names)
        if restock if each.restock is None else each.restock:
            shelved[line] += quantity
    _book_in(items, came, shelved)
    closing.restock(change, shelved)
    change.save_counts()
    request.status, rest = Return.Status.ARRIVED, awaited(items)
    subject = _("%s has partly reached us") if rest else _("%s has reached us")
    words = subject, _("Thank you for sending it back.")
    _tell_customer(change, request, _("Partly received") if rest else _("Received"), words, answer)
    if came:
        change.pictured = came
        change.note(
            _("We have back: %s.") % listing(came), mailed=_("We now have the items below.")
        )
    if rest:
        change.note(_("Still to come: %s.") % listing(rest))
    notices.note_restocked(change, shelved)
    if change.actor.may(settlement.PERMISSION):
        settlement.settle(change, request, items)
    else:
        change.note(_("No money has moved yet. We will write again once we have checked it."))
        notices.tell_staff(change, _("%s has arrived, and waits to be paid out") % request)


def settle(change: Change, return_id: int, answer: str = "") -> None:
    """Pay out for what a colleague has received."""
    request, items = _open(change, return_id)
    require_arrived(request)
    words = _("%s is accepted"), _("We have accepted what you sent back.")
    _tell_customer(change, request, _("Accepted"), words, answer)
    if units := settlement.arrived(items):
        change.note(_("We have checked: %s.") % listing(units))
    settlement.settle(change, request, items)


def drop_replacements(change: Change) -> None:
    """Make returns of the open exchanges, and free the stock that they hold."""
    exchanges = change.order.returns.filter(kind=Return.Kind.EXCHANGE, status__in=Return.OPEN)
    items = ReturnItem.objects.filter(request__in=exchanges)
    held = summed((x.replacement_id, x.quantity - x.settled) for x in items if x.replacement_id)
    # All at once, since what has not shipped is shelved next and variants lock in one order.
    stock.lock([*held, *by_variant(dict.fromkeys(change.lines, 1))])
    stock.put_back(+held, change.order.pk)
    for request in exchanges:
        change.note(_("%s now counts as a return, with no replacement.") % request)
    items.update(replacement=None, replacement_price=None)
    exchanges.update(kind=Return.Kind.RETURN, gateway="", method=None)


def require_open(request: Return) -> None:
    if not request.is_open:
        status = request.get_status_display()
        raise ShopError("return_closed", _("It is closed already: %s.") % status)


def require_undecided(request: Return) -> None:
    require_open(request)
    if request.status != Return.Status.REQUESTED:
        raise ShopError("already_approved", _("It is already approved. Receive it when it comes."))


def require_arrived(request: Return) -> None:
    require_open(request)
    if request.status != Return.Status.ARRIVED:
        message = _("There is nothing to pay out yet. Receive the return first.")
        raise ShopError("not_arrived", message)


def _open(change: Change, return_id: int) -> tuple[Return, list[ReturnItem]]:
    request = change.order.returns.filter(pk=return_id).first()
    if request is None:
        raise NotFound(_("There is no such return. Check its id."))
    require_open(request)
    items = list(request.items.select_related("replacement__product"))
    for item in items:
        item.line = change.line(item.line_id)
    return request, items


def awaited(items: Iterable[ReturnItem]) -> Units:
    """The units that have yet to come."""
    return +summed((item.line, item.awaited) for item in items)


def _tell_customer(
    change: Change, request: Return, news: str, email: tuple[str, str], answer: str
) -> None:
    """`news` is for the history, and `email` is a subject and a first sentence."""
    request.answer = answer or request.answer
    request.save()
    subject, opening = email
    step = f"{request}: {news}. {answer}".strip()
    change.note(step, subject % request, mailed=f"{opening} {answer}".strip())
    change.email = "order_return"


def _book_in(items: list[ReturnItem], came: Units, shelved: Units) -> None:
    """An exchange has an item for each replacement of a line. The first ones are filled first."""
    came, shelved = Counter(came), Counter(shelved)
    for item in items:
        units = min(item.awaited, came[item.line])
        good = min(units, shelved[item.line])
        item.received += units
        item.restocked += good
        came[item.line] -= units
        shelved[item.line] -= good
    ReturnItem.objects.bulk_update(items, ["received", "restocked"])


def _take_out_of_stock(change: Change, items: list[ReturnItem]) -> None:
    """Units that are refused after they were put on the shelf are the customer's again."""
    if not (units := +summed((item.line, item.restocked) for item in items)):
        return
    for item in items:
        item.restocked = 0
    # All at once, since the replacements are freed next and variants lock in one order.
    stock.lock(pk for item in items for pk in (item.line.variant_id, item.replacement_id) if pk)
    try:
        closing.restock(change, {line: -quantity for line, quantity in units.items()})
    except ShopError:
        raise ShopError(
            "sold_again", _("What came back is no longer in stock to be sent back. Pay it out.")
        ) from None
    change.staff_notes.append(_("Taken out of stock again: %s.") % listing(units))


def _drop_awaited(
    change: Change, request: Return, items: list[ReturnItem], status: Return.Status, answer: str
) -> None:
    """Stop waiting for units. `status` is what the request becomes if none of it has come."""
    dropped = awaited(items)
    held = summed((item.replacement_id, item.awaited) for item in items if item.replacement_id)
    for item in items:
        item.line.returning -= item.awaited
    change.save_counts()
    stock.put_back(held, change.order.pk)
    is_rejection = status == Return.Status.REJECTED
    if not any(item.received for item in items):
        request.status = status
        words = _("%s is cancelled"), _("The request is cancelled, so please send nothing back.")
        if is_rejection:
            words = _("%s is not accepted"), _("We are sorry, but we cannot accept your request.")
        _tell_customer(change, request, str(status.label), words, answer)
    else:
        news = _("The rest is rejected") if is_rejection else _("The rest is cancelled")
        words = _("%s is closed for the rest"), _("We are taking back only what has reached us.")
        _tell_customer(change, request, news, words, answer)
        change.note(_("This is no longer part of it: %s.") % listing(dropped))
        items = _cut_to_what_came(change, request, items)
    ReturnItem.objects.bulk_update(items, ["quantity", "received", "restocked"])


def _cut_to_what_came(change: Change, request: Return, items: list[ReturnItem]) -> list[ReturnItem]:
    request.items.filter(pk__in=[item.pk for item in items if not item.received]).delete()
    items = [item for item in items if item.received]
    for item in items:
        item.quantity = item.received
    if request.kind == Return.Kind.WITHDRAWAL:
        request.kind = Return.Kind.RETURN
        change.note(_("Not everything came back, so the delivery charge is not refunded."))
    is_settled = not settlement.arrived(items)
    request.status = Return.Status.RECEIVED if is_settled else Return.Status.ARRIVED
    request.refund = request.refunded
    request.save()
    return items
