from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta

import stripe
from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import ShopError
from shop.core.money import Money
from shop.payments.gateways import Denied, Gateway, Kind, Outcome
from shop.payments.models import Payment, Refund, SavedMethod, Status
from shop.payments.stripe import amounts, api, checkout, events, intents, repayments


class StripeGateway(Gateway):
    name = api.NAME
    kind = Kind.CARD

    @property
    def label(self) -> str:
        return _("Card or online payment")

    @property
    def window(self) -> timedelta:
        return min(super().window, checkout.LONGEST)

    @property
    def minimum(self) -> Money:
        return amounts.minimum()

    def check(self, amount: Money) -> None:
        if amount < self.minimum:
            raise ShopError(
                "amount_too_small",
                _("A card payment must be at least %s. Pay another way.")
                % money.display(self.minimum),
                field="payment",
            )

    def prepare(self, payment: Payment) -> Outcome:
        repayments.keep_watch()
        try:
            if payment.method:
                return intents.create(payment, payment.method)
            return checkout.create(payment)
        except (*api.REFUSALS, *api.DENIALS) as error:
            return api.refused(payment, error)

    def charge(self, payment: Payment) -> Outcome:
        if method := payment.method:
            return _ask(lambda each: intents.charge(each, method), payment)
        return self.look(payment)

    def look(self, payment: Payment) -> Outcome:
        if not payment.reference:
            return Outcome(Status.PENDING)
        return _ask(intents.look if payment.method else checkout.look, payment)

    def cancel(self, payment: Payment) -> Outcome:
        if not payment.reference:
            return Outcome(Status.CANCELLED)
        return _ask(intents.cancel if payment.method else checkout.cancel, payment)

    def refund(self, refund: Refund) -> Outcome:
        with api.reporting_denial(_("Refunds are not being sent.")):
            return repayments.send(refund)

    def forget(self, method: SavedMethod) -> None:
        with suppress(stripe.InvalidRequestError):  # it is gone already
            api.v1().payment_methods.detach(intents.ids(method)[1])

    def hear(self, body: bytes, headers: Mapping[str, str]) -> None:
        events.hear(body, headers.get("Stripe-Signature", ""))


def _ask(question: Callable[[Payment], Outcome], payment: Payment) -> Outcome:
    try:
        return question(payment)
    except api.DENIALS as error:
        raise Denied(str(error)) from error
    except stripe.InvalidRequestError as error:
        # The key is now another account's, or a live key has taken the place of a test key.
        # That ends the asking only for a payment that nobody waits for any more.
        if error.code == "resource_missing" and payment.status != Status.PENDING:
            return Outcome(Status.CANCELLED)
        raise Denied(str(error)) from error
