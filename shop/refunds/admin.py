"""Deciding on returns, and the buttons on an order that give money back."""

from collections import Counter
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.text import Truncator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from shop.core import money
from shop.core.admin_actions import ActionForm, RowAction
from shop.core.admin_base import ReadOnly, ShopAdmin, money_column
from shop.core.badges import status_column
from shop.core.errors import Invalid
from shop.core.fields import MoneyInput
from shop.orders import search
from shop.orders.admin.actions import UnitsForm, on_order
from shop.orders.admin.orders import OrderAdmin, order_link
from shop.orders.changes import Change, listing
from shop.orders.models import Order, OrderLine
from shop.payments import sources
from shop.payments.gateways import Kind
from shop.payments.sources import Source
from shop.refunds import cancellations, decisions, quotes, settlement
from shop.refunds.decisions import Arrival
from shop.refunds.models import Return

REFUND, DECIDE = "orders.refund_order", "refunds.decide_return"
EMAILED = _("Emailed to the customer.")
SHIPPED, DAMAGED = "shipped", "damaged"


class CancelForm(ActionForm):
    def prepare(self) -> None:
        if self.row.customer_id and self.row.held:
            self.fields["to_deposit"] = forms.BooleanField(
                label=gettext("Refund to the deposit"),
                required=False,
                help_text=gettext("Otherwise the money goes back the way it came."),
            )
        self.fields["reason"] = forms.CharField(
            label=gettext("Reason"), max_length=500, required=False, help_text=EMAILED
        )

    def explain(self) -> list[str]:
        held = money.display(self.row.held)
        return [gettext("All its items go back into stock, and %s is refunded.") % held]


class RefundForm(UnitsForm, CancelForm):
    restock = forms.TypedChoiceField(
        label=_("Put back in stock"),
        choices=[
            ("", _("The items that have not shipped")),
            ("on", _("All of these items")),
            ("off", _("None of them")),
        ],
        coerce=lambda value: value == "on",
        empty_value=None,
        required=False,
    )
    delivery = forms.BooleanField(required=False)
    amount = MoneyInput(label=_("A further amount"), required=False)

    def prepare(self) -> None:
        lines = [line for line in self.row.lines.all() if line.standing]
        self.fields["amount_for"] = forms.TypedChoiceField(
            label=gettext("That amount is for"),
            choices=[("", gettext("The order as a whole")), *((x.pk, str(x)) for x in lines)],
            coerce=int,
            empty_value=None,
            required=False,
            help_text=gettext("An item then gives back only the rest, if it is returned."),
        )
        for line in lines:
            if line.to_ship:
                self._ask(line, line.to_ship, gettext("%s, not shipped"), unshipped=True)
            if line.kept:
                self._ask(line, line.kept, gettext("%s, shipped"), SHIPPED if line.to_ship else "")
        if shipping := self.row.shipping_total:
            self.fields["delivery"].label = gettext("Refund shipping (%s)") % money.display(
                shipping
            )
        else:
            del self.fields["delivery"]
        super().prepare()

    def _ask(
        self, line: OrderLine, most: int, label: str, part: str = "", *, unshipped: bool = False
    ) -> None:
        names = {"count": most, "worth": money.display(line.worth(most, unshipped=unshipped))}
        hint = gettext("Up to %(count)s, for %(worth)s") % names
        self.ask_for(line, most, 0, hint, label=label % line, part=part)

    def clean(self) -> dict[str, Any]:
        values = super().clean()
        # A line that has units of both kinds has a second field, for the shipped ones.
        shipped = self.chosen(SHIPPED)
        lines = Counter(values["lines"]) + Counter(shipped)
        return values | {"lines": lines, "shipped": shipped}

    def explain(self) -> list[str]:
        return [
            gettext("The shop holds %s for this order.") % money.display(self.row.held),
            *quotes.already_refunded(self.row, self.row.lines.all()),
            gettext("An item that is refunded before it ships will not ship."),
        ]


def _refundable(order: Order) -> bool:
    left = order.owed or any(line.to_ship for line in order.lines.all())
    return bool(left) and order.status != Order.Status.UNPAID


def _refund_to(change: Change, values: dict[str, Any]) -> Source | None:
    return sources.choose(change.order.customer, Kind.DEPOSIT) if values.get("to_deposit") else None


def _cancel(change: Change, values: dict[str, Any]) -> None:
    cancellations.cancel(change, values["reason"], _refund_to(change, values))


def _refund(change: Change, values: dict[str, Any]) -> None:
    credit = cancellations.Credit(
        lines=values["lines"],
        delivery=values.get("delivery", False),
        amount=values["amount"] or 0,
        restock=values["restock"],
        reason=values["reason"],
        shipped=values["shipped"],
        amount_for=values["amount_for"],
    )
    cancellations.refund(change, credit, _refund_to(change, values))


OrderAdmin.row_actions = [
    *OrderAdmin.row_actions,
    RowAction(
        "refund",
        _("Refund"),
        REFUND,
        on_order(_refund),
        RefundForm,
        when=_refundable,
        preview=True,
    ),
    RowAction(
        "cancel",
        _("Cancel order"),
        REFUND,
        on_order(_cancel),
        CancelForm,
        when=lambda order: order.is_open_to_change or order.status == Order.Status.PREPARING,
        preview=True,
        style="danger",
    ),
]


class AnswerForm(ActionForm):
    answer = forms.CharField(label=_("Message"), max_length=500, required=False, help_text=EMAILED)

    def explain(self) -> list[str]:
        items = list(self.row.items.select_related("line"))
        asked = ", ".join(map(str, items)), self.row.reason and f"“{self.row.reason}”"
        refunded = quotes.already_refunded(self.row.order, [item.line for item in items])
        return [*filter(None, asked), *refunded]


class RejectForm(AnswerForm):
    answer = forms.CharField(label=_("Reason"), max_length=500, help_text=EMAILED)


class ReceiveForm(UnitsForm, AnswerForm):
    restock = forms.BooleanField(
        label=_("Put the items back in stock, except the damaged ones"),
        required=False,
        initial=True,
    )
    field_order = ["restock"]

    def prepare(self) -> None:
        self.awaited = decisions.awaited(self.row.items.select_related("line"))
        for line, most in self.awaited.items():
            self.ask_for(line, most, most, gettext("How many have come, of %s") % most)
            hint = gettext("Of those that have come. They stay out of stock.")
            self.ask_for(line, most, 0, hint, label=gettext("%s, damaged") % line, part=DAMAGED)

    def clean(self) -> dict[str, Any]:
        # A line that the form did not send at all keeps the number that the form starts with.
        unsent = {x.pk: most for x, most in self.awaited.items() if f"line_{x.pk}" not in self.data}
        return self.cleaned_data | {"came": self.chosen() | unsent, "damaged": self.chosen(DAMAGED)}

    def explain(self) -> list[str]:
        sentences = super().explain()
        if self.row.status == Return.Status.REQUESTED:
            sentences.append(gettext("Nobody has approved this request."))
        if left := self.row.refund - self.row.refunded:
            step = (
                gettext("If everything has come, the refund is %s.")
                if left > 0
                else gettext("If everything has come, the customer pays %s.")
            )
            sentences.append(step % money.display(abs(left)))
        pays = gettext(
            "If your role may pay out, what has come is settled now. If not, it waits for a "
            "colleague who may."
        )
        return [*sentences, pays]


class SettleForm(AnswerForm):
    def explain(self) -> list[str]:
        units = settlement.arrived(list(self.row.items.select_related("line")))
        arrived = [gettext("This settles what has arrived: %s.") % listing(units)] if units else []
        return [*arrived, gettext("Preview shows the money that moves.")]


class CloseForm(AnswerForm):
    def explain(self) -> list[str]:
        units = listing(decisions.awaited(self.row.items.select_related("line")))
        return [gettext("The customer keeps, and is not refunded for: %s.") % units]


def _approve(change: Change, values: dict[str, Any]) -> None:
    decisions.approve(change, values["id"], values["answer"])


def _reject(change: Change, values: dict[str, Any]) -> None:
    decisions.reject(change, values["id"], values["answer"])


def _receive(change: Change, values: dict[str, Any]) -> None:
    arrivals = []
    for line, came in values["came"].items():
        damaged = values["damaged"].get(line, 0)
        if damaged > came:
            raise Invalid("quantity", gettext("More are marked as damaged than have come."))
        arrivals += [Arrival(line, came - damaged), Arrival(line, damaged, restock=False)]
    arrivals = [each for each in arrivals if each.quantity]
    # To the service, no units means all of them.
    if values["came"] and not arrivals:
        raise Invalid("required", gettext("Say how many have come: at least one."))
    decisions.receive(
        change, values["id"], restock=values["restock"], answer=values["answer"], arrivals=arrivals
    )


def _settle(change: Change, values: dict[str, Any]) -> None:
    decisions.settle(change, values["id"], values["answer"])


def _close(change: Change, values: dict[str, Any]) -> None:
    decisions.cancel(change, values["id"], values["answer"])


@admin.register(Return)
class ReturnAdmin(ReadOnly, ShopAdmin):
    list_display = ["title", "created", "for_order", "contents", status_column, "sum"]
    list_filter = ["status", "kind"]
    search_fields = ["order__email"]
    search_help_text = _("The order's number, email or name")
    page = "admin/refunds/return.html"
    sum = money_column("refund")
    row_actions = [
        RowAction(
            "approve",
            _("Approve"),
            DECIDE,
            on_order(_approve),
            AnswerForm,
            when=lambda row: row.status == Return.Status.REQUESTED,
            style="primary",
        ),
        RowAction(
            "receive",
            _("Receive"),
            DECIDE,
            on_order(_receive),
            ReceiveForm,
            when=lambda row: (
                row.is_awaited or (row.is_open and row.status != Return.Status.ARRIVED)
            ),
            preview=True,
        ),
        RowAction(
            "settle",
            _("Pay out"),
            settlement.PERMISSION,
            on_order(_settle),
            SettleForm,
            when=lambda row: row.status == Return.Status.ARRIVED,
            preview=True,
            style="primary",
        ),
        RowAction(
            "close",
            _("Stop waiting"),
            DECIDE,
            on_order(_close),
            CloseForm,
            when=lambda row: row.is_awaited,
            preview=True,
        ),
        RowAction(
            "reject",
            _("Reject"),
            DECIDE,
            on_order(_reject),
            RejectForm,
            when=lambda row: row.is_open,
            style="danger",
        ),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Return]:
        return Return.objects.prefetch_related("items__line")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Return], search_term: str
    ) -> tuple[QuerySet[Return], bool]:
        orders = search.matching(Order.objects.all(), search_term)
        return queryset.filter(order__in=orders) if search_term else queryset, False

    @admin.display(description=_("request"), ordering="pk")
    def title(self, row: Return) -> str:
        return str(row)

    @admin.display(description=_("order"), ordering="order")
    def for_order(self, row: Return) -> str:
        return order_link(row.order_id)

    @admin.display(description=_("items"))
    def contents(self, row: Return) -> str:
        return Truncator(", ".join(map(str, row.items.all()))).chars(80)
