"""Bank transfers: those that the shop awaits, and the refunds that it must send."""

from typing import Any

from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import serializers

from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.api.previewed import PreviewedEndpoint
from shop.api.previews import Preview
from shop.api.staff import records
from shop.core import money, text_search
from shop.core.serializers import Id, Money
from shop.orders import funds
from shop.orders.models import Event
from shop.payments import charges, purposes, refunds
from shop.payments.models import Payment, Refund, Status
from shop.payments.transfer import TransferGateway


class TransferQuery(PageQuery):
    q = records.text_filter("Part of the reference or the email.")
    status = serializers.ChoiceField(Status.values, default=Status.PENDING.value)


class TransferSerializer(serializers.Serializer):
    id = Id()
    reference = serializers.CharField(source="description", help_text="What the payer quotes.")
    email = serializers.CharField()
    amount = Money()
    status = serializers.ChoiceField(Status.values)
    created = serializers.DateTimeField()


class TransferRefundSerializer(TransferSerializer):
    reference = serializers.CharField(source="payment.description")
    email = serializers.CharField(source="payment.email")
    bank_account = serializers.CharField(source="payment.refund_account", help_text="If given.")
    on_hold = serializers.BooleanField(source="is_held", help_text="Disputed: do not send it yet.")


class TransferArrivalSerializer(serializers.Serializer):
    amount = Money(required=False, help_text="What came. Default: what was asked.")
    revive = serializers.BooleanField(
        required=False,
        allow_null=True,
        help_text="An expired order. Default: if its stock is there.",
    )


class Transfers(Endpoint):
    tag = "staff payments"

    @operation(
        "staff_transfers_list",
        "Bank transfers awaited",
        access="payments.view_payment",
        query=TransferQuery,
        response=TransferSerializer(many=True),
        examples=["who has not paid yet?", "which bank transfers are we waiting for"],
    )
    def get(self) -> dict[str, Any]:
        """Bank transfers, oldest first. One that is overdue is `cancelled`, but can still be
        marked as paid."""
        text = self.query.get("q", "")
        rows = Payment.objects.filter(gateway=TransferGateway.name, status=self.query["status"])
        return paginate(self, rows.filter(text_search.having([text], Payment)))


class Refunds(Endpoint):
    tag = "staff payments"

    @operation(
        "staff_refunds_list",
        "Refunds to send",
        access="payments.view_refund",
        query=TransferQuery,
        response=TransferRefundSerializer(many=True),
        examples=[
            "whom do we owe money?",
            "refunds still to be wired",
            "which refunds must I pay out",
        ],
    )
    def get(self) -> dict[str, Any]:
        """Refunds that staff must send by bank transfer, oldest first."""
        text = self.query.get("q", "")
        rows = Refund.objects.filter(
            text_search.having([text], Refund, "payment"),
            gateway=TransferGateway.name,
            status=self.query["status"],
        )
        return paginate(self, rows.select_related("payment").prefetch_related("payment__disputes"))


class MarkPaid(PreviewedEndpoint):
    tag = Transfers.tag
    queryset = Payment.objects.all()

    @operation(
        "staff_transfers_mark_paid",
        "Mark as paid",
        access="payments.receive_payment",
        body=TransferArrivalSerializer,
        response=TransferSerializer,
        approve="Mark as paid",
        choices={"id": "staff_transfers_list"},
        examples=[
            "the money for order 12 is in the bank",
            "reconcile a payment on our bank statement",
            "their wire has cleared",
        ],
    )
    def post(self, id: int) -> tuple[Payment, Preview]:
        """Record that a bank transfer has arrived, which pays its order or tops up its deposit."""
        payment = records.find(Payment.objects.all(), id)
        order = payment.subject if payment.purpose == funds.PURPOSE else None
        history = Event.objects.filter(order=order).values_list("text", flat=True)
        known = history.count()
        step = _("%(amount)s has arrived from %(email)s, with the reference “%(reference)s”.")
        if payment.status == Status.SUCCEEDED:
            step = _("%(amount)s from %(email)s is already marked as paid. Nothing changes.")
        outlook = purposes.registry[payment.purpose].outlook(payment)
        warning = (
            [outlook.warning] if outlook.warning and payment.status != Status.SUCCEEDED else []
        )
        charges.mark_received(payment, self.user, **self.data)
        steps = [step % _names(payment, payment.amount), *warning, *history[known:]]
        return payment, Preview(steps, order)


class MarkSent(PreviewedEndpoint):
    tag = Refunds.tag
    queryset = Refund.objects.select_related("payment")

    @operation(
        "staff_refunds_mark_sent",
        "Mark refund as sent",
        access="payments.send_refund",
        response=TransferRefundSerializer,
        approve="Mark as sent",
        choices={"id": "staff_refunds_list"},
        examples=["I have wired the refund"],
    )
    def post(self, id: int) -> tuple[Refund, Preview]:
        """Record that a refund has been sent by bank transfer. This moves no money."""
        refund = records.find(Refund.objects.select_related("payment"), id)
        step = _("%(amount)s has been sent to %(email)s, for “%(reference)s”.")
        if refund.status == Status.SUCCEEDED:
            step = _("%(amount)s to %(email)s is already marked as sent. Nothing changes.")
        refunds.mark_sent(refund, self.user)
        return refund, Preview([step % _names(refund.payment, refund.amount)])


def _names(payment: Payment, amount: money.Money) -> dict[str, str]:
    return {
        "amount": money.display(amount),
        "email": payment.email,
        "reference": payment.description,
    }


urlpatterns = [
    path("transfers/", Transfers.as_view()),
    path("refunds/", Refunds.as_view()),
    *MarkPaid.routes("transfers/<int:id>/paid/"),
    *MarkSent.routes("refunds/<int:id>/sent/"),
]
