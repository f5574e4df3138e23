"""What staff do about an order that is paid on delivery, or at pick-up."""

from django import forms
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from shop.actions.base import Action, register
from shop.actions.inputs import Field, Words
from shop.actions.support import REFUND
from shop.core import money
from shop.orders import cash
from shop.orders.models import Order


@register
class ReceiveCash(Action):
    """Record that an order's cash on delivery, or at pick-up, has reached the shop."""

    name, route, permission = "staff_orders_receive_cash", "cash", cash.PERMISSION
    check, perform = staticmethod(cash.require_to_collect), staticmethod(cash.receive)
    title = confirm = _("Cash received")
    summary = "Book cash on delivery"
    examples = [
        "the courier remitted the COD money for order 12",
        "the carrier has paid us the cash it collected",
        "the customer paid at the counter when collecting order 12",
    ]

    def explain(self, order: Order) -> list[Words]:
        step = _("Records that the customer has paid %s, before any fee of the carrier's.")
        if order.is_pickup:
            step = _("Records that the customer has paid %s.")
        return [step % money.display(order.cash_to_collect)]


@register
class TakeBack(Action):
    """Cancel a cash on delivery order whose parcel was refused or never collected."""

    name, route, permission = "staff_orders_take_back", "came-back", REFUND
    inputs = [
        Field(
            "restock",
            serializers.BooleanField(default=True, help_text="Put the items back in stock."),
            forms.BooleanField(label=_("Put back in stock"), required=False, initial=True),
        )
    ]
    check, perform = staticmethod(cash.require_sent_unpaid), staticmethod(cash.take_back)
    title = confirm = _("Came back unpaid")
    intro = _("The order is cancelled and its invoice credited. Only what was prepaid goes back.")
    summary, style = "Take back a refused parcel", "danger"
    examples = [
        "the customer refused the COD parcel of order 12",
        "order 12 came back unpaid",
        "nobody came to collect and pay for order 12",
    ]
