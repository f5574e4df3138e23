from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from shop.accounts.models import User
from shop.core import money
from shop.core.admin_actions import ActionForm, RowAction
from shop.core.admin_base import ReadOnly, ShopAdmin, money_column
from shop.core.badges import status_column
from shop.core.fields import MoneyInput
from shop.payments import charges, disputes, purposes, refunds
from shop.payments.models import Payment, Refund, Status
from shop.payments.transfer import TransferGateway


class PaidForm(ActionForm):
    def prepare(self) -> None:
        self.outlook = purposes.registry[self.row.purpose].outlook(self.row)
        self.fields["amount"] = MoneyInput(
            label=_("Amount that arrived"),
            initial=self.row.amount,
            required=False,
            help_text=_(
                "On an order, the customer is asked for any rest, and any excess goes back."
            ),
        )
        if self.outlook.can_revive:
            self.fields["revive"] = forms.BooleanField(
                label=_("Revive the order"),
                initial=True,
                required=False,
                help_text=_("Otherwise the money goes back, by a transfer that you send."),
            )

    def clean(self) -> None:
        # The tick counts even if the last unit has been sold since, so that staff are told.
        self.cleaned_data["revive"] = bool(self.data.get("revive"))

    def explain(self) -> list[str]:
        ask = gettext("Has %(amount)s arrived from %(email)s, with the reference “%(what)s”?")
        asked = ask % charges.names(self.row, self.row.amount)
        return [*filter(None, [asked, self.outlook.warning]), gettext("This cannot be undone.")]


class SentForm(ActionForm):
    def explain(self) -> list[str]:
        ask = gettext("Have you sent %(amount)s to %(email)s, for “%(what)s”?")
        return [
            ask % charges.names(self.row.payment, self.row.amount),
            self.row.remark,
            gettext("The shop moves no money here. It records the refund, and tells the customer."),
        ]


def _mark_paid(payment: Payment, values: dict[str, Any], by: User) -> list[str]:
    charges.mark_received(payment, by, values["amount"], revive=values["revive"])
    done = gettext("%(amount)s for “%(what)s” is marked as paid.")
    back = gettext("%s is to be sent back.")
    return [
        done % charges.names(payment, payment.amount),
        *(back % money.display(each.amount) for each in payment.refunds.all()),
    ]


def _mark_sent(refund: Refund, values: dict[str, Any], by: User) -> list[str]:
    refunds.mark_sent(refund, by)
    done = gettext("%(amount)s for “%(what)s” is marked as sent.")
    return [done % charges.names(refund.payment, refund.amount)]


def _may_arrive(payment: Payment) -> bool:
    return payment.gateway == TransferGateway.name and payment.status != Status.SUCCEEDED


def _subject(payment: Payment) -> str:
    if payment.purpose != "order":
        return payment.description
    url = reverse("admin:orders_order_change", args=[payment.subject])
    return format_html('<a class="text-link" href="{}">{}</a>', url, payment.description)


class WaitingFilter(admin.SimpleListFilter):
    title = _("to do")
    parameter_name = "waiting"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("transfers", _("Pending bank transfers"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        waiting = queryset.filter(gateway=TransferGateway.name, status=Status.PENDING)
        return waiting if self.value() else queryset


class PaymentWaitingFilter(WaitingFilter):
    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        more = [("disputes", _("Open disputes")), ("doubt", _("Cannot be read"))]
        return [*super().lookups(request, model_admin), *more]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if self.value() == "disputes":
            return disputes.undecided_among(queryset)
        if self.value() == "doubt":
            return queryset.filter(in_doubt=True)
        return super().queryset(request, queryset)


class TransferAdmin(ReadOnly, ShopAdmin):
    list_filter = [WaitingFilter, "status", "created"]
    ordering = ["-pk"]
    sum = money_column("amount")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return [*self.list_display, "gateway", "reference", "failure", "recorded_by"]

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Any], search_term: str
    ) -> Any:
        """A gateway's reference counts only whole, since any order's number is part of some."""
        if (text := search_term.strip()) and self.model.objects.filter(reference=text).exists():
            return queryset.filter(reference=text), False
        return super().get_search_results(request, queryset, search_term)

    @admin.display(description=_("status"), ordering="status")
    def state(self, row: Payment | Refund) -> str:
        return status_column(row)


@admin.register(Payment)
class PaymentAdmin(TransferAdmin):
    list_display = ["created", "paid_for", "email", "label", "sum", "state"]
    list_filter = [PaymentWaitingFilter, "status", "created"]
    found_by = ["pk"]
    search_help_text = _("Reference or email")
    row_actions = [
        RowAction(
            "paid",
            _("Mark as paid"),
            "payments.receive_payment",
            _mark_paid,
            PaidForm,
            when=_may_arrive,
            style="primary",
        )
    ]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return [*super().get_fields(request, obj), "dispute"]

    @admin.display(description=_("dispute"))
    def dispute(self, payment: Payment) -> str:
        return "; ".join(each.summary for each in payment.disputes.all()) or "-"

    @admin.display(description=_("for"))
    def paid_for(self, payment: Payment) -> str:
        return _subject(payment)


@admin.register(Refund)
class RefundAdmin(TransferAdmin):
    list_display = ["created", "paid_for", "email", "sent_to", "sum", "state"]
    list_select_related = ["payment"]
    found_by = ["payment"]
    search_help_text = _("Reference or email")
    row_actions = [
        RowAction(
            "sent",
            _("Mark as sent"),
            "payments.send_refund",
            _mark_sent,
            SentForm,
            when=lambda refund: refund.awaits_transfer,
            style="primary",
        )
    ]

    def get_queryset(self, request: HttpRequest) -> Any:
        return super().get_queryset(request).prefetch_related("payment__disputes")

    @admin.display(description=_("for"))
    def paid_for(self, refund: Refund) -> str:
        return _subject(refund.payment)

    @admin.display(description=_("email"))
    def email(self, refund: Refund) -> str:
        return refund.payment.email

    @admin.display(description=_("sent to"))
    def sent_to(self, refund: Refund) -> str:
        return f"{refund.label}. {refund.remark}" if refund.remark else refund.label
