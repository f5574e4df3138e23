"""Deciding on returns, and the buttons on an order that give money back."""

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
from shop.core.fields import MoneyInput
from shop.orders import search
from shop.orders.admin.actions import UnitsForm, on_order
from shop.orders.admin.orders import OrderAdmin, order_link
from shop.orders.changes import Change
from shop.orders.models import Order
from shop.payments import sources
from shop.payments.gateways import Kind
from shop.payments.sources import Source
from shop.refunds import cancellations, decisions
from shop.refunds.models import Return

REFUND, DECIDE = "orders.refund_order", "refunds.decide_return"
EMAILED = _("Emailed to the customer.")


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
    restock = forms.BooleanField(label=_("Put these items back in stock"), required=False)
    delivery = forms.BooleanField(required=False)
    amount = MoneyInput(label=_("A further amount"), required=False)

    def prepare(self) -> None:
        for line in self.row.lines.all():
            if most := line.to_ship + line.kept:
                names = {"count": most, "worth": money.display(line.worth(most))}
                self.ask_for(line, most, 0, gettext("Up to %(count)s, for %(worth)s") % names)
        if shipping := self.row.shipping_total:
            self.fields["delivery"].label = gettext("Refund shipping (%s)") % money.display(
                shipping
            )
        else:
            del self.fields["delivery"]
        super().prepare()

    def explain(self) -> list[str]:
        return [
            gettext("The shop holds %s for this order.") % money.display(self.row.held),
            gettext("Units that have not shipped are refunded first, and will not ship."),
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
        items = ", ".join(map(str, self.row.items.select_related("line")))
        return [text for text in (items, self.row.reason and f"“{self.row.reason}”") if text]


class RejectForm(AnswerForm):
    answer = forms.CharField(label=_("Reason"), max_length=500, help_text=EMAILED)


class ReceiveForm(AnswerForm):
    restock = forms.BooleanField(
        label=_("Put the items back in stock"), required=False, initial=True
    )
    field_order = ["restock"]

    def explain(self) -> list[str]:
        refund = self.row.refund
        step = gettext("This refunds %s.") if refund >= 0 else gettext("This charges %s.")
        return [*super().explain(), *([step % money.display(abs(refund))] if refund else [])]


def _approve(change: Change, values: dict[str, Any]) -> None:
    decisions.approve(change, values["id"], values["answer"])


def _reject(change: Change, values: dict[str, Any]) -> None:
    decisions.reject(change, values["id"], values["answer"])


def _receive(change: Change, values: dict[str, Any]) -> None:
    decisions.receive(change, values["id"], restock=values["restock"], answer=values["answer"])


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
            when=lambda row: row.is_open,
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
