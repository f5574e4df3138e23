"""Money, as whole numbers of the currency's smallest unit: 1999 is $19.99, and 80 is ¥80.

Integers add up exactly, in Python and in every database. Decimals appear only at the edges.
"""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from math import floor
from typing import TypeAlias

from babel import Locale, numbers
from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

Money: TypeAlias = int

#: Digits in the largest price or payment. A full cart of them still fits a 64-bit column.
MAX_DIGITS = 12


def precision(currency: str = "") -> int:
    """How many decimal places the shop's currency has, or another."""
    return _precision(currency or settings.SHOP_CURRENCY)


def from_decimal(amount: Decimal | str | int) -> Money:
    """19.99 becomes 1999. An amount that the currency cannot hold raises `ValueError`."""
    exact = Decimal(amount)
    if not exact.is_finite() or exact.copy_abs() >= to_decimal(10**MAX_DIGITS):
        raise ValueError(_("%s is too large an amount.") % amount)
    units = int(exact.scaleb(precision()))
    if to_decimal(units) != exact:
        facts = {"currency": settings.SHOP_CURRENCY, "places": precision(), "amount": amount}
        raise ValueError(_("%(currency)s has %(places)d decimal places: %(amount)s") % facts)
    return units


def to_decimal(amount: Money) -> Decimal:
    """1999 becomes 19.99."""
    return Decimal(amount).scaleb(-precision())


def display(amount: Money, currency: str = "") -> str:
    """1999 becomes "$19.99", in the reader's language."""
    return _display(amount, currency or settings.SHOP_CURRENCY, _language())


def locale() -> Locale:
    """How the reader writes numbers."""
    return _locale(_language())


def portion(amount: Money, part: int | Decimal, whole: int | Decimal) -> Money:
    """`part / whole` of an amount, with a half rounded up."""
    return floor(amount * Fraction(part) / Fraction(whole) + Fraction(1, 2))


def share(amount: Money, weights: Sequence[int]) -> list[Money]:
    """Split an amount in proportion to `weights`, into shares that add up to it exactly.

    The units left by rounding down go to the largest remainders, the earliest first.
    """
    if not amount:
        return [0] * len(weights)
    whole = sum(weights)
    exact = [divmod(amount * weight, whole) for weight in weights]
    shares = [units for units, _ in exact]
    by_remainder = sorted(range(len(exact)), key=lambda index: -exact[index][1])
    for index in by_remainder[: amount - sum(shares)]:
        shares[index] += 1
    return shares


_precision = cache(numbers.get_currency_precision)


@cache
def _locale(language: str) -> Locale:
    return Locale.parse(translation.to_locale(language))


def _language() -> str:
    return translation.get_language() or settings.LANGUAGE_CODE


@lru_cache(maxsize=4096)
def _display(amount: Money, currency: str, language: str) -> str:
    exact = Decimal(amount).scaleb(-precision(currency))
    return numbers.format_currency(exact, currency, locale=_locale(language))
