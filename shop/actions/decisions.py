"""How staff decide on returns, exchanges and withdrawals."""

from collections.abc import Sequence

from django import forms
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from shop.actions.base import ReturnAction, register
from shop.actions.fulfilment import EMAILED
from shop.actions.inputs import Data, Field, Input, Text, Words
from shop.actions.lines import ChosenUnitsSerializer, Item, Units, as_items, chosen
from shop.core import money
from shop.core.errors import Invalid
from shop.orders.changes import Change, listing
from shop.refunds import decisions, quotes, settlement
from shop.refunds.models import Return, ReturnItem

ANSWER = Text("answer", _("Message"), EMAILED)


class ArrivalSerializer(ChosenUnitsSerializer):
    restock = serializers.BooleanField(required=False, help_text="If not as the others.")


class Arrivals(Units):
    serializer = ArrivalSerializer

    def read(self, request: Return, cleaned: Data) -> Data:
        came, damaged = chosen(cleaned), chosen(cleaned, "damaged")
        if damaged - came:
            raise Invalid("quantity", _("More are marked as damaged than have come."))
        # To the service, no units means all of them.
        if not came and self.items(request):
            raise Invalid("required", _("Say how many have come: at least one."))
        return {"items": as_items(came - damaged) + as_items(damaged, restock=False)}

    def value(self, change: Change, data: Data) -> list[decisions.Arrival]:
        return [decisions.Arrival(**item) for item in data.get("items", ())]


def _asked(request: Return) -> list[ReturnItem]:
    return list(request.items.select_related("line"))


def _awaited(request: Return) -> list[Item]:
    items, hint = [], _("Of those that have come. They stay out of stock.")
    for line, most in decisions.awaited(_asked(request)).items():
        items.append(Item(line, most, most, _("How many have come, of %s") % most))
        items.append(Item(line, most, 0, hint, "damaged", _("%s, damaged")))
    return items


class Decision(ReturnAction):
    permission = "refunds.decide_return"
    inputs: Sequence[Input] = [ANSWER]
    check = staticmethod(decisions.require_open)

    def explain(self, request: Return) -> list[Words]:
        items = _asked(request)
        asked = ", ".join(map(str, items)), request.reason and f"“{request.reason}”"
        refunded = quotes.already_refunded(request.order, [item.line for item in items])
        return [*filter(None, asked), *refunded]


@register
class Approve(Decision):
    """Ask the customer to send the items back. No money moves yet."""

    name, route = "staff_returns_approve", "approve"
    check, perform = staticmethod(decisions.require_undecided), staticmethod(decisions.approve)
    title, summary, style, preview = _("Approve"), "Approve return", "primary", False
    examples = [
        "accept return 4",
        "authorise the return they asked for",
        "tell them to send it back",
    ]


@register
class Receive(Decision):
    """Record that some or all items are back. For staff who may pay out, this also refunds them
    or adds their replacements to the order."""

    name, route = "staff_returns_receive", "receive"
    _restock = _("Put the items back in stock, except the damaged ones")
    inputs = [
        Arrivals("arrivals", _awaited, required=False, help_text="What came. Default: all."),
        Field(
            "restock",
            serializers.BooleanField(help_text="Whether the items can be sold again."),
            forms.BooleanField(label=_restock, required=False, initial=True),
        ),
        ANSWER,
    ]
    perform = staticmethod(decisions.receive)
    title = confirm = _("Receive")
    summary = "Receive return"
    examples = [
        "the returned parcel has come in",
        "book the return in and refund it",
        "it is back, but damaged",
    ]

    def is_relevant(self, request: Return) -> bool:
        return request.status != Return.Status.ARRIVED or request.is_awaited

    def explain(self, request: Return) -> list[Words]:
        sentences = super().explain(request)
        if request.status == Return.Status.REQUESTED:
            sentences.append(_("Nobody has approved this request."))
        if left := request.refund - request.refunded:
            refund = _("If everything has come, the refund is %s.")
            charge = _("If everything has come, the customer pays %s.")
            sentences.append((refund if left > 0 else charge) % money.display(abs(left)))
        pays = _(
            "If your role may pay out, what has come is settled now. If not, it waits for a "
            "colleague who may."
        )
        return [*sentences, pays]


@register
class Settle(Decision):
    """Refund or replace the items of a return whose status is `arrived`."""

    name, route, permission = "staff_returns_settle", "settle", settlement.PERMISSION
    check, perform = staticmethod(decisions.require_arrived), staticmethod(decisions.settle)
    title = confirm = _("Pay out")
    summary, style = "Pay out a return", "primary"
    examples = ["pay out the return that the warehouse booked in", "settle return 4"]

    def explain(self, request: Return) -> list[Words]:
        units = settlement.arrived(_asked(request))
        arrived = [_("This settles what has arrived: %s.") % listing(units)] if units else []
        return [*arrived, _("Preview shows the money that moves.")]


@register
class Close(Decision):
    """Give up on the items of a return that have not come. They are not refunded."""

    name, route = "staff_returns_close", "close"
    perform = staticmethod(decisions.cancel)
    title = confirm = _("Stop waiting")
    summary = "Stop waiting for a return"
    examples = ["the rest of return 4 is never coming"]

    def is_relevant(self, request: Return) -> bool:
        return request.is_awaited

    def explain(self, request: Return) -> list[Words]:
        units = listing(decisions.awaited(_asked(request)))
        return [_("The customer keeps, and is not refunded for: %s.") % units]


@register
class Reject(Decision):
    """Refuse a return, with the reason."""

    name, route = "staff_returns_reject", "reject"
    inputs = [Text("answer", _("Reason"), EMAILED, "Why. Emailed to the customer.", required=True)]
    perform = staticmethod(decisions.reject)
    title, confirm = _("Reject"), _("Reject the return")
    summary, style, preview = "Reject return", "danger", False
    examples = ["turn down return 4, it was worn", "deny their request to send it back"]
