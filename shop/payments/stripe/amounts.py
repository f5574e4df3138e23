"""Amounts as Stripe counts them, which is not always in the currency's smallest unit.

The figures are from https://docs.stripe.com/currencies.
"""

from decimal import Decimal
from math import ceil

from django.conf import settings

from shop.core import money
from shop.core.money import Money

#: Any other currency has two, even ISK and UGX, which have no fractions.
DECIMALS = {
    **dict.fromkeys(("BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA"), 0),
    **dict.fromkeys(("PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF"), 0),
    **dict.fromkeys(("BHD", "JOD", "KWD", "OMR", "TND"), 3),
}
#: Where an account is paid out in another currency, Stripe applies that one's minimum too.
MINIMUMS = {
    **dict.fromkeys(("ARS", "AUD", "BRL", "CAD", "CHF", "COP", "EUR", "IDR"), "0.50"),
    **dict.fromkeys(("ILS", "INR", "NZD", "PHP", "RUB", "SGD", "USD", "ZAR"), "0.50"),
    **dict.fromkeys(("AED", "MYR", "PLN", "RON"), "2"),
    **dict.fromkeys(("NOK", "SEK"), "3"),
    **dict.fromkeys(("MXN", "THB"), "10"),
    **dict.fromkeys(("JPY", "KRW"), "50"),
    "CZK": "15",
    "DKK": "2.50",
    "GBP": "0.30",
    "HKD": "4",
    "HUF": "175",
}


def currency() -> str:
    return str(settings.SHOP_CURRENCY).lower()


def minimum() -> Money:
    return _money(Decimal(MINIMUMS.get(settings.SHOP_CURRENCY, "0.01")))


def to_stripe(amount: Money) -> int:
    """A third decimal must be zero. Rounding down keeps charges and refunds within their limits."""
    units = int(money.to_decimal(amount).scaleb(_decimals()))
    return units - units % 10 if _decimals() == 3 else units


def from_stripe(units: int) -> Money:
    return _money(Decimal(units).scaleb(-_decimals()))


def _decimals() -> int:
    return DECIMALS.get(settings.SHOP_CURRENCY, 2)


def _money(amount: Decimal) -> Money:
    return ceil(amount.scaleb(money.precision()))
