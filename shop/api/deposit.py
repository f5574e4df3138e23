"""The customer's deposit."""

from typing import Any

from django.conf import settings
from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import serializers

from shop.accounts.models import User
from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.api.previewed import PreviewedEndpoint
from shop.api.previews import Preview
from shop.core import money
from shop.core.serializers import Money
from shop.deposits import services
from shop.deposits.models import Entry
from shop.payments import charges
from shop.payments.models import Payment, Status
from shop.payments.serializers import SAVED_METHODS, PaymentChoice, PayWithSerializer, source_of
from shop.representations.payments import PaymentSerializer


class EntrySerializer(serializers.Serializer):
    created = serializers.DateTimeField()
    kind = serializers.ChoiceField(Entry.Kind.values)
    note = serializers.CharField()
    amount = Money()
    balance = Money()


class StatementSerializer(serializers.Serializer):
    balance = Money()
    currency = serializers.CharField()
    pending_top_ups = PaymentSerializer(many=True)
    results = EntrySerializer(many=True)
    next = serializers.URLField(allow_null=True)


class TopUpSerializer(PayWithSerializer):
    amount = Money()
    payment = PaymentChoice(deposit=False)
    save_card = serializers.BooleanField(default=False)


def statement(view: Endpoint, user: User) -> dict[str, Any]:
    pending = charges.of(services.TOP_UP, user.pk).filter(status=Status.PENDING)
    return paginate(view, Entry.objects.filter(deposit=user.pk)) | {
        "balance": services.balance(user),
        "currency": settings.SHOP_CURRENCY,
        "pending_top_ups": pending.prefetch_related("refunds"),
    }


class Deposit(Endpoint):
    @operation(
        "deposit_retrieve",
        "My deposit",
        query=PageQuery,
        response=StatementSerializer,
        card="deposit",
        examples=[
            "what is my balance?",
            "how much money do I have",
            "are there funds in my wallet",
            "show my credit history",
            "how much store credit is left",
        ],
    )
    def get(self) -> dict[str, Any]:
        """The balance of the deposit (prepaid store credit), and its statement, newest first."""
        return statement(self, self.user)


class TopUps(PreviewedEndpoint):
    queryset = Payment.objects.all()

    @operation(
        "deposit_top_up",
        "Top up deposit",
        body=TopUpSerializer,
        response=PaymentSerializer,
        status=201,
        card="payment",
        approve="Pay",
        choices=SAVED_METHODS,
        examples=[
            "add 50 to my balance",
            "load more credit",
            "put money on my account",
            "I'd like to pay some in ahead of time",
        ],
    )
    def post(self) -> tuple[Payment, Preview]:
        """Add money to the deposit."""
        amount, source = self.data["amount"], source_of(self.user, self.data)
        assert source
        services.check_top_up(amount, source)
        # A rollback would not undo what a top-up counts against the rate limits.
        payment = Payment() if self.previewing else services.top_up(self.user, amount, source)
        names = {"amount": money.display(amount), "how": source.label}
        return payment, Preview([_("Add %(amount)s to the deposit, paid by: %(how)s.") % names])


class CancelTopUp(PreviewedEndpoint):
    queryset = Payment.objects.all()

    @operation(
        "deposit_cancel_top_up",
        "Cancel a top-up",
        response=PaymentSerializer,
        card="payment",
        approve="Cancel the top-up",
        examples=["I will not pay that top-up after all"],
    )
    def post(self, id: int) -> tuple[Payment, Preview]:
        """Call off one of the deposit's pending top-ups."""
        payment = services.cancel_top_up(self.user, id)
        names = {"amount": money.display(payment.amount), "how": payment.label}
        return payment, Preview([_("Cancel the top-up of %(amount)s (%(how)s).") % names])


urlpatterns = [
    path("deposit/", Deposit.as_view()),
    *TopUps.routes("deposit/top-ups/"),
    *CancelTopUp.routes("deposit/top-ups/<int:id>/cancel/"),
]
