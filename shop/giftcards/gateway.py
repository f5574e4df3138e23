"""A gift card as a way to pay, so that orders treat it as they treat any other."""

from django.utils.translation import gettext as _

from shop.giftcards import services
from shop.giftcards.models import GiftCard, Move
from shop.payments import gateways
from shop.payments.gateways import Gateway, Kind, Outcome
from shop.payments.models import Payment, Refund, Status
from shop.payments.sources import Source


class GiftCardGateway(Gateway):
    """A payment's `reference` is its card's id."""

    name = "gift_card"
    kind = Kind.GIFT_CARD

    @property
    def label(self) -> str:
        return _("Gift card")

    def is_offered(self) -> bool:
        """It is chosen by its code, and not from a list."""
        return False

    def charge(self, payment: Payment) -> Outcome:
        card = services.lock_one(int(payment.reference))
        services.require_usable(card)
        services.post(card, -payment.amount, Move.Kind.SPENT, payment.description, payment=payment)
        return Outcome(Status.SUCCEEDED)

    def refund(self, refund: Refund) -> Outcome:
        card, note = services.lock_one(int(refund.payment.reference)), refund.payment.description
        services.post(card, refund.amount, Move.Kind.REFUND, note, refund=refund)
        return Outcome(Status.SUCCEEDED)


def source(card: GiftCard) -> Source:
    return Source(gateways.named(GiftCardGateway.name), reference=str(card.pk), name=str(card))
