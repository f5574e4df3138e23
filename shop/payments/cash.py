"""Cash on delivery, or at pick-up. It has no `Payment` until staff record that the cash came."""

from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import ShopError
from shop.core.models import Shop
from shop.core.money import Money
from shop.payments.gateways import Gateway, Kind, Outcome
from shop.payments.models import Payment, Refund, Status


class CashGateway(Gateway):
    name = Kind.CASH_ON_DELIVERY.value
    kind = Kind.CASH_ON_DELIVERY

    @property
    def label(self) -> str:
        return label(is_pickup=False)

    def is_offered(self) -> bool:
        return bool(Shop.current().cash_on_delivery_limit)

    def check(self, amount: Money) -> None:
        if amount > (most := Shop.current().cash_on_delivery_limit or 0):
            why = _("We take up to %s on delivery or at pick-up. Please pay another way.")
            raise ShopError("amount_too_large", why % money.display(most), field="payment")

    def charge(self, payment: Payment) -> Outcome:
        return Outcome(Status.PENDING)

    def refund(self, refund: Refund) -> Outcome:
        return Outcome(Status.PENDING)


def label(*, is_pickup: bool) -> str:
    return _("Pay at pick-up") if is_pickup else _("Cash on delivery")
