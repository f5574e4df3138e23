"""The interface to whatever moves money. `SHOP_GATEWAYS` lists the gateways in use."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from functools import cache
from typing import ClassVar

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from shop.core.errors import NotFound
from shop.core.money import Money
from shop.payments.models import Payment, Refund, SavedMethod, Status

#: Needs no setting, since the owner turns it on in the admin.
CASH = "shop.payments.cash.CashGateway"
#: Needs none either, since a card that was sold must be honoured.
GIFT_CARDS = "shop.giftcards.gateway.GiftCardGateway"


class Kind(StrEnum):
    """When a gateway is called. As a customer's choice, it stands for the first of its kind."""

    DEPOSIT = "deposit"  # inside the caller's transaction
    CARD = "card"  # any provider: after the commit, and again until the outcome is known
    BANK_TRANSFER = "bank_transfer"  # never: staff record the outcome
    CASH_ON_DELIVERY = "cash_on_delivery"  # never: the order ships unpaid
    GIFT_CARD = "gift_card"  # as the deposit


#: Their money is in the shop's own books, so it moves at once.
PREPAID = (Kind.DEPOSIT, Kind.GIFT_CARD)


@dataclass(frozen=True)
class Outcome:
    """Where a payment or a refund stands at the gateway."""

    status: Status
    reference: str = ""
    action_url: str = ""
    #: A sentence: for the customer about a payment, and for staff about a refund.
    failure: str = ""
    #: How it was paid, such as "Visa 4242".
    label: str = ""
    #: The gateway's reference for the method, if the customer asked to keep it.
    saved_reference: str = ""
    #: It failed for being less than the gateway can charge.
    too_small: bool = False
    #: It is pending, can no longer be stopped, and may take days. With an `action_url` it waits for
    #: the customer, as a voucher does, and otherwise only for the banks.
    clearing: bool = False


class Denied(Exception):
    """The gateway will not answer until staff mend the shop's key or account. They are told."""


class Gateway(ABC):
    """Every method may be called again for the same row, and must then move no more money.

    Raise when the outcome is unknown: the call will be repeated.
    """

    name: ClassVar[str]
    kind: ClassVar[Kind]
    #: Whether it can refund to a saved method other than the one that paid.
    pays_out: ClassVar[bool] = False
    #: Whether customers are asked if it should keep their card. Only for `Kind.CARD`.
    saves_methods: ClassVar[bool] = True

    @property
    @abstractmethod
    def label(self) -> str:
        """Its name for customers."""

    @property
    def window(self) -> timedelta:
        """How long a customer has to pay."""
        window: timedelta = settings.SHOP_PAYMENT_WINDOW
        return window

    @property
    def minimum(self) -> Money:
        """The least that it can charge. The shop absorbs a difference in price that is smaller."""
        return 0

    def is_offered(self) -> bool:
        return True

    def check(self, amount: Money) -> None:  # noqa: B027
        """Raise `ShopError` for an amount that it would not charge. Makes no remote call."""

    def prepare(self, payment: Payment) -> Outcome:
        """Make what the customer will pay, without moving money. It may be made more than once.

        The first reference is stored before its link is shown or `charge` is called, so a reply
        that is lost here costs nothing.
        """
        return Outcome(Status.PENDING, payment.key.hex)

    @abstractmethod
    def charge(self, payment: Payment) -> Outcome:
        """Take the payment as far as it can go without the customer, and say where it stands."""

    def look(self, payment: Payment) -> Outcome:
        """Say where the payment stands, and change nothing. Pending means that there is no news."""
        return Outcome(Status.PENDING)

    def cancel(self, payment: Payment) -> Outcome:
        """Stop the payment if it can still be stopped, and say where it stands."""
        return Outcome(Status.CANCELLED)

    @abstractmethod
    def refund(self, refund: Refund) -> Outcome:
        """Start the refund or, if it was started before, look it up."""

    def forget(self, method: SavedMethod) -> None:  # noqa: B027
        """Drop a saved method."""

    def hear(self, body: bytes, headers: Mapping[str, str]) -> None:
        """Take a webhook. Raise `Invalid` unless it is proven to come from the gateway."""
        raise NotFound(_("This gateway sends no webhooks. Check the webhook's address."))


def configured() -> list[Gateway]:
    """In the settings' order. Payments know theirs by name, so the first of a name counts."""
    by_name: dict[str, Gateway] = {}
    for gateway in map(_load, [*settings.SHOP_GATEWAYS, CASH, GIFT_CARDS]):
        by_name.setdefault(gateway.name, gateway)
    return list(by_name.values())


def find(name: str) -> Gateway | None:
    return next((each for each in configured() if each.name == name), None)


def named(name: str) -> Gateway:
    if gateway := find(name):
        return gateway
    raise LookupError(f"The gateway {name!r} is no longer configured.")


def of_kind(kind: Kind) -> Gateway | None:
    return next((each for each in configured() if each.kind == kind), None)


@cache
def _load(path: str) -> Gateway:
    gateway: Gateway = import_string(path)()
    return gateway
