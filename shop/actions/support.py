"""How staff change, refund and cancel a customer's order."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from shop.actions import customers
from shop.actions.base import Action, register
from shop.actions.fulfilment import EMAILED
from shop.actions.inputs import Data, Field, FormFields, NewAddress, Pick, RefundTo, Text, Words
from shop.actions.lines import (
    ChosenUnitsSerializer,
    Item,
    Replacements,
    Units,
    as_items,
    chosen,
    quantities,
)
from shop.core import money
from shop.core.fields import MoneyInput
from shop.core.serializers import Id, Money
from shop.orders import amendments
from shop.orders.changes import Change
from shop.orders.models import Order, OrderLine
from shop.payments.gateways import Kind
from shop.refunds import cancellations, quotes

CHANGE, REFUND = "orders.change_order", "orders.refund_order"
REASON = Text("reason", _("Reason"), EMAILED)


class RefundToCustomer(RefundTo):
    ways = [("original", _("The way it was paid")), (Kind.DEPOSIT, _("The customer's deposit"))]
    account = _("The customer's bank account")


class RefundedUnitsSerializer(ChosenUnitsSerializer):
    shipped = serializers.BooleanField(
        required=False, help_text="Whether these units have shipped. Needed if only some have."
    )


class RefundedUnits(Units):
    """A `Credit`'s `lines` and `shipped`."""

    serializer = RefundedUnitsSerializer

    def read(self, order: Order, cleaned: Data) -> Data:
        shipped = as_items(chosen(cleaned, "shipped"), shipped=True)
        return {"items": as_items(chosen(cleaned), shipped=False) + shipped}

    def value(self, change: Change, data: Data) -> Data:
        items = data.get("items", ())
        lines, shipped = quantities(items), quantities(x for x in items if x.get("shipped"))
        unsaid = {item["line"] for item in items if "shipped" not in item}
        return {"lines": lines, "shipped": {pk: shipped[pk] for pk in lines.keys() - unsaid}}


class Delivery(Field):
    def form_fields(self, order: Order) -> FormFields:
        fields = super().form_fields(order)
        fields[self.name].label = _("Refund shipping (%s)") % money.display(order.shipping_total)
        return fields if order.shipping_total else {}


def _refundable(order: Order) -> list[Item]:
    items = []
    for line in order.lines.all():
        label = "%s" if line.fee else _("%s, not shipped")
        items += [_item(line, line.cancellable, label)] if line.cancellable else []
        items += [_item(line, line.kept, _("%s, shipped"), "shipped")] if line.kept else []
    return items


def _item(line: OrderLine, most: int, label: Words, part: str = "") -> Item:
    names = {"count": most, "worth": money.display(line.worth(most, unshipped=not part))}
    return Item(line, most, 0, _("Up to %(count)s, for %(worth)s") % names, part, label)


def _standing(order: Order) -> list[tuple[int | str, Words]]:
    lines = [(line.pk, str(line)) for line in order.lines.all() if line.standing]
    return [("", _("The order as a whole")), *lines]


@register
class ChangeAddress(customers.ChangeAddress):
    """Deliver any order elsewhere, until it ships."""

    name, permission = "staff_orders_change_address", CHANGE
    inputs = [NewAddress()]
    check = staticmethod(amendments.require_unshipped)
    title, summary = _("Change address"), "Redirect a customer's order"
    intro = _("If shipping or tax differ there, it is settled as the order was paid.")
    examples = ["the customer phoned with a new address for order 12"]


@register
class Swap(customers.Swap):
    """Swap any order's items for other variants, until it ships. A difference is settled as the
    order was paid."""

    name, permission = "staff_orders_swap", CHANGE
    inputs = [Replacements("swaps", customers.swappable)]
    check = staticmethod(amendments.require_unshipped)
    summary = "Swap a customer's items"
    intro = _("Any difference is settled as the order was paid.")
    examples = ["the customer wants size L on order 12"]


@register
class Refund(Action):
    """Refund an order's items, its shipping or an amount, with no return. Unshipped items that
    are refunded never ship."""

    name, route, permission = "staff_orders_refund", "refund", REFUND
    inputs = [
        RefundedUnits("units", _refundable, required=False),
        Field(
            "restock",
            serializers.BooleanField(
                required=False, help_text="Put the items back in stock. Default: those not shipped."
            ),
            forms.TypedChoiceField(
                label=_("Put back in stock"),
                choices=[
                    ("", _("The items that have not shipped")),
                    ("on", _("All of these items")),
                    ("off", _("None of them")),
                ],
                coerce=lambda value: value == "on",
                empty_value=None,
                required=False,
            ),
        ),
        Delivery(
            "delivery",
            serializers.BooleanField(default=False, help_text="Refund the shipping charge."),
            forms.BooleanField(required=False),
        ),
        Field(
            "amount",
            Money(required=False, help_text="On top of any items and shipping."),
            MoneyInput(label=_("A further amount"), required=False),
        ),
        Pick(
            "amount_for",
            _("That amount is for"),
            _standing,
            Id(
                required=False,
                help_text="The line that the amount is for. Its return gives only the rest.",
            ),
            _("An item then gives back only the rest, if it is returned."),
        ),
        RefundToCustomer(),
        REASON,
    ]
    check = staticmethod(cancellations.require_refundable)
    title = confirm = _("Refund")
    examples = [
        "give them 10 back as goodwill",
        "refund the shipping on order 12",
        "reimburse them for the damaged item",
    ]

    def is_relevant(self, order: Order) -> bool:
        return bool(order.owed) or any(line.to_ship for line in order.lines.all())

    def explain(self, order: Order) -> list[Words]:
        return [
            _("The shop holds %s for this order.") % money.display(order.held),
            *quotes.already_refunded(order, order.lines.all()),
            _("An item that is refunded before it ships will not ship."),
        ]

    def perform(self, change: Change, units: Data, refund_to: Any, **rest: Any) -> None:
        given = {name: value for name, value in rest.items() if value is not None}
        cancellations.refund(change, cancellations.Credit(**units, **given), refund_to)


@register
class Cancel(customers.Cancel):
    """Cancel and refund any order of which nothing has shipped."""

    name, permission = "staff_orders_cancel", REFUND
    inputs = [RefundToCustomer(), REASON]
    check = staticmethod(amendments.require_unshipped)
    title, summary, style = _("Cancel order"), "Cancel a customer's order", "danger"
    examples = ["cancel order 12, we cannot supply it", "the buyer wants to back out of order 12"]

    def explain(self, order: Order) -> list[str]:
        held = money.display(order.held)
        return [_("All its items go back into stock, and %s is refunded.") % held]
