"""How an order that is paid on delivery ends: the cash comes, or the parcel comes back."""

from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import ShopError
from shop.orders import closing, funds
from shop.orders.changes import Change, listing
from shop.orders.models import Order

PERMISSION = "payments.receive_payment"


def receive(change: Change) -> None:
    """Book what was collected. Whatever was credited since the parcel left then goes back."""
    order = change.order
    require_to_collect(order)
    funds.take_by_hand(change, order.cash_to_collect, funds.cash_label(order))
    funds.end_on_delivery(change)
    funds.balance(change)
    if order.due:
        funds.ask_by_link(change)


def take_back(change: Change, restock: bool = True) -> None:
    """Cancel an order whose parcel was refused, or never collected, and so was not paid for."""
    order = change.order
    require_sent_unpaid(order)
    units = {line: line.kept for line in change.goods if line.kept}
    order.cancel_reason = _("It came back to us unpaid.")
    step = _("The order came back to us, so it is cancelled. You need not pay the %s.")
    change.note(step % money.display(order.cash_awaited), _("%s is cancelled") % order)
    if restock and units:
        closing.restock(change, units)
        change.staff_notes.append(_("Back in stock: %s.") % listing(units))
    for line, quantity in units.items():
        line.returned += quantity
    order.cash_awaited = 0
    closing.close(change, Order.Status.CANCELLED)


def require_to_collect(order: Order) -> None:
    if not order.cash_to_collect:
        raise ShopError("no_cash_due", _("No cash is awaited for this order."))


def require_sent_unpaid(order: Order) -> None:
    if not order.cash_awaited:
        raise ShopError("not_sent_unpaid", _("This order has no parcel that is out unpaid."))
    if order.lines.filter(returning__gt=0).exists():
        raise ShopError("return_open", _("Receive or cancel its open return first."))
