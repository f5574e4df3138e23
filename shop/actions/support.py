"""How staff change, refund and cancel a customer's order."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from shop.actions import customers
from shop.actions.base import Action, register
from shop.actions.fulfilment import EMAILED
from shop.actions.inputs import (
    Data,
    Field,
    FormFields,
    NewAddress,
    Pick,
    RefundTo,
    SettleForCustomer,
    Text,
    Words,
)
from shop.actions.lines import (
    ChosenUnitsSerializer,
    Item,
    Replacements,
    Units,
    as_items,
    chosen,
    quantities,
    replaceable,
)
from shop.actions.picking import Products
from shop.core import money
from shop.core.errors import ShopError
from shop.core.fields import MoneyInput
from shop.core.serializers import Id, Money
from shop.orders import amendments, funds
from shop.orders.changes import Change
from shop.orders.models import Order, OrderLine
from shop.payments.gateways import Kind
from shop.refunds import cancellations, quotes, requests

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


class RemovedUnits(Units):
    def __init__(self) -> None:
        super().__init__("remove", _removable, required=False)
        self.api = {self.name: self.api["items"]}

    def can_ask(self, order: Order) -> bool:
        return True

    def read(self, order: Order, cleaned: Data) -> Data:
        return {self.name: as_items(chosen(cleaned))}

    def value(self, change: Change, data: Data) -> Any:
        return quantities(data.get(self.name, ()))


class Delivery(Field):
    def form_fields(self, order: Order) -> FormFields:
        fields = super().form_fields(order)
        fields[self.name].label = _("Refund shipping (%s)") % money.display(order.shipping_total)
        return fields if order.shipping_total else {}


def _refundable(order: Order) -> list[Item]:
    items = []
    for line in order.lines.all():
        label = "%s" if line.fee or line.gift_card else _("%s, not shipped")
        items += [_item(line, line.cancellable, label)] if line.cancellable else []
        items += [_item(line, line.kept, _("%s, shipped"), "shipped")] if line.kept else []
    return items


def _item(line: OrderLine, most: int, label: Words, part: str = "") -> Item:
    names = {"count": most, "worth": money.display(line.worth(most, unshipped=not part))}
    return Item(line, most, 0, _("Up to %(count)s, for %(worth)s") % names, part, label)


def _removable(order: Order) -> list[Item]:
    return [
        Item(line, line.to_ship, 0, _("%s on the order") % line.to_ship, label=_("Remove: %s"))
        for line in order.goods
        if line.to_ship
    ]


def _kept(order: Order) -> dict[OrderLine, int]:
    return {line: line.kept for line in order.goods if line.kept}


def _returnable(order: Order) -> list[Item]:
    return [Item(line, most, 0, _("Up to %s") % most) for line, most in _kept(order).items()]


def _exchangeable(order: Order) -> list[Item]:
    return replaceable(_kept(order), by_the_same=True)


def _standing(order: Order) -> list[tuple[int | str, Words]]:
    lines = [(line.pk, str(line)) for line in order.lines.all() if line.standing]
    return [("", _("The order as a whole")), *lines]


@register
class ChangeAddress(customers.ChangeAddress):
    """Deliver any order elsewhere, until it ships."""

    name, permission = "staff_orders_change_address", CHANGE
    inputs = [NewAddress(), SettleForCustomer("original")]
    check = staticmethod(amendments.require_unshipped)
    title, summary = _("Change address"), "Redirect a customer's order"
    intro = _("If shipping or tax differ there, the difference is refunded or asked for.")
    examples = ["the customer phoned with a new address for order 12"]


@register
class Swap(customers.Swap):
    """Swap any order's items for other variants, until it ships."""

    name, permission = "staff_orders_swap", CHANGE
    inputs = [Replacements("swaps", customers.swappable), SettleForCustomer("original")]
    check = staticmethod(amendments.require_unshipped)
    summary = "Swap a customer's items"
    intro = _("Any difference is refunded or asked for.")
    examples = ["the customer wants size L on order 12"]


@register
class EditItems(Action):
    """Add or remove any order's items until it ships. To replace one, do both."""

    name, route, permission = "staff_orders_edit_items", "items", CHANGE
    inputs = [RemovedUnits(), Products("add", _("Add")), SettleForCustomer()]
    check = staticmethod(amendments.require_unshipped)
    title, confirm, summary = _("Edit items"), _("Change the items"), "Edit a customer's items"
    intro = _("To replace an item, remove it and add the other. If it costs less, we refund that.")
    examples = [
        "add a mug to order 12",
        "take the hat off the customer's order",
        "replace the lamp on order 12 with the kettle",
    ]

    def perform(self, change: Change, remove: Any, add: Any, source: None) -> None:
        amendments.edit(change, remove, add, source)
        if change.order.is_closed and not change.actor.may(REFUND):
            raise ShopError("cancels", _("That would cancel the order, which you may not do."))


@register
class SendPayLink(Action):
    """Email the customer a link to pay what is due on their order."""

    name, route, permission = "staff_orders_send_pay_link", "pay-link", CHANGE
    check, perform = staticmethod(funds.require_due), staticmethod(funds.ask_by_link)
    title = confirm = _("Send link to pay")
    preview = False
    examples = ["send the payment link again", "remind the customer to pay order 12"]


@register
class MarkPaid(Action):
    """Record that what is due on an order was paid outside the shop, such as in cash."""

    name, route, permission = "staff_orders_mark_paid", "mark-paid", "payments.receive_payment"
    _words = _("Paid by"), _("Such as Cash, or Card terminal. The invoice says so.")
    inputs = [Text("paid_by", *_words, "Such as Cash.", max_length=100, required=True)]
    check, perform = staticmethod(funds.require_due), staticmethod(funds.mark_paid)
    title = confirm = _("Paid another way")
    summary = "Mark an order as paid"
    examples = ["they paid cash for order 12", "I took the money on the card terminal"]

    def explain(self, order: Order) -> list[Words]:
        return [
            _("Records that you have the %s that is due.") % money.display(order.due),
            _("Any refund of it is for you to send."),
        ]


@register
class StartReturn(Action):
    """Start an approved return for a customer, also after the return period."""

    name, route, permission = "staff_orders_return", "return", REFUND
    inputs = [Units("quantities", _returnable), REASON, RefundToCustomer()]
    perform = staticmethod(requests.request_return)
    title = confirm = _("Start a return")
    intro = _("The customer is told where to send the items, and refunded once you have them.")
    tag = "returns"
    examples = ["the customer phoned to send back the mug from order 12", "open a late return"]


@register
class StartExchange(Action):
    """Start an approved exchange for a customer, also after the return period."""

    name, route, permission = "staff_orders_exchange", "exchange", REFUND
    inputs = [Replacements("swaps", _exchangeable), REASON]
    perform = staticmethod(requests.request_exchange)
    title = confirm = _("Start an exchange")
    intro = _("The replacement is set aside now, and ships once you have the item back.")
    tag = "returns"
    examples = ["the customer got order 12 and needs a size larger"]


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
                help_text="The id of the line that it is for. Its return gives only the rest.",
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
    check = staticmethod(cancellations.require_cancellable)
    title, summary, style = _("Cancel order"), "Cancel a customer's order", "danger"
    examples = ["cancel order 12, we cannot supply it", "the buyer wants to back out of order 12"]

    def explain(self, order: Order) -> list[str]:
        held = money.display(order.held)
        return [_("All its items go back into stock, and %s is refunded.") % held]


@register
class AddNote(Action):
    """Add a note to an order that only staff can read."""

    name, route, permission = "staff_orders_add_note", "note", "orders.note_order"
    inputs = [
        Text("text", _("Note"), _("The customer never sees it."), max_length=2000, required=True)
    ]
    title, preview = _("Add a note"), False

    def perform(self, change: Change, text: str) -> None:
        change.remarks.append(text)
