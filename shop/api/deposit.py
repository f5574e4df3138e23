"""The customer's deposit."""

from typing import Any

from django.conf import settings
from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import serializers

from shop.accounts.models import User
from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.api.previews import Preview, PreviewSerializer
from shop.core import money, preview_etag
from shop.core.serializers import Money
from shop.deposits import services
from shop.deposits.models import Entry
from shop.payments import charges
from shop.payments.models import Payment, Status
from shop.payments.serializers import SAVED_METHODS, PaymentChoice, PayWithSerializer, source_of
from shop.payments.sources import Source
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
    tag = "deposit"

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
            "gift card balance",
        ],
    )
    def get(self) -> dict[str, Any]:
        """The balance of the deposit (prepaid store credit), and its statement, newest first."""
        return statement(self, self.user)


class TopUpTerms(Endpoint):
    tag = "deposit"

    def terms(self) -> tuple[Source, Preview]:
        source = source_of(self.user, self.data)
        assert source
        services.check_top_up(self.data["amount"], source)
        names = {"amount": money.display(self.data["amount"]), "how": source.label}
        return source, Preview([_("Add %(amount)s to the deposit, paid by: %(how)s.") % names])


class TopUps(TopUpTerms):
    @operation(
        "deposit_top_up",
        "Top up deposit",
        body=TopUpSerializer,
        response=PaymentSerializer,
        status=201,
        card="payment",
        preview="deposit_top_up_preview",
        approve="Pay",
        choices=SAVED_METHODS,
        examples=[
            "add 50 to my balance",
            "load more credit",
            "put money on my account",
            "I'd like to pay some in ahead of time",
        ],
    )
    def post(self) -> Payment:
        """Add money to the deposit."""
        return Payment.objects.get(pk=self.write(self.top_up))

    def top_up(self) -> Payment:
        source, preview = self.terms()
        preview_etag.require(self.agreed, preview.fingerprint)
        return services.top_up(self.user, self.data["amount"], source)


class TopUpPreview(TopUpTerms):
    @operation(
        "deposit_top_up_preview",
        "Top up deposit",
        body=TopUpSerializer,
        response=PreviewSerializer,
        effect="read",
        card="preview",
        listed=False,
    )
    def post(self) -> Preview:
        """What deposit_top_up would do."""
        _source, preview = self.terms()
        self.offer(preview.fingerprint)
        return preview


class CancelTopUp(Endpoint):
    tag = "deposit"

    @operation(
        "deposit_cancel_top_up",
        "Cancel a top-up",
        response=PaymentSerializer,
        card="payment",
        preview="deposit_cancel_top_up_preview",
        approve="Cancel the top-up",
        examples=["I will not pay that top-up after all"],
    )
    def post(self, id: int) -> Payment:
        """Call off one of the deposit's pending top-ups."""
        return Payment.objects.get(pk=self.write(lambda: services.cancel_top_up(self.user, id)))


class CancelTopUpPreview(Endpoint):
    tag = "deposit"

    @operation(
        "deposit_cancel_top_up_preview",
        "Cancel a top-up",
        response=PreviewSerializer,
        effect="read",
        card="preview",
        listed=False,
    )
    def post(self, id: int) -> Preview:
        """What deposit_cancel_top_up would do."""
        payment = services.unpaid_top_up(self.user, id)
        names = {"amount": money.display(payment.amount), "how": payment.label}
        return Preview([_("Cancel the top-up of %(amount)s (%(how)s).") % names])


urlpatterns = [
    path("deposit/", Deposit.as_view()),
    path("deposit/top-ups/", TopUps.as_view()),
    path("deposit/top-ups/preview/", TopUpPreview.as_view()),
    path("deposit/top-ups/<int:id>/cancel/", CancelTopUp.as_view()),
    path("deposit/top-ups/<int:id>/cancel/preview/", CancelTopUpPreview.as_view()),
]
