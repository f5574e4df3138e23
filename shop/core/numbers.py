"""Numbers as people write them: 1,234.50 and 1.234,50 and $19.99."""

import re
import unicodedata
from contextlib import suppress
from decimal import Decimal
from functools import cache

from babel import Locale, UnknownLocaleError
from babel.numbers import (
    get_currency_name,
    get_currency_symbol,
    get_decimal_symbol,
    get_group_symbol,
)
from django.conf import settings
from django.utils import formats
from django.utils.translation import gettext as _

from shop.core import money

_PLAIN = re.compile(r"\d{1,15}(?:\.\d{1,2})?")
_PARTS = re.compile(r"(?:\+|(-))?\s*([^\d.,-]{0,5}?)\s*(-?)([.,]?\d[\d.,'’\s]{0,40})([^\d]{0,12})")
_SCIENTIFIC = re.compile(r"-?\d(?:[.,]\d{1,20})?E[+-]?\d\d?", re.IGNORECASE)
#: One mark before three digits: a thousand and more, or a little over one.
_EITHER = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_WRITTEN_WITH = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:{group}\d{{2,3}})*{group}\d{{3}})(?:\{mark}\d*)?")
    for mark, group in [(".", r"[,'’\s]"), (",", r"[.'’\s]")]
}


class Unclear(ValueError):
    """A number that could be read in two ways."""


def decimal_mark(text: str) -> str | None:
    """The decimal mark that a number gives away, if it does."""
    if (parts := _PARTS.fullmatch(text)) and len(marks := _marks(parts[4].strip())) == 1:
        return marks[0]
    return None


def read(text: str, mark: str | None, *, whole: bool = False) -> tuple[Decimal, str]:
    """A number, and the unit or currency sign beside it. Raises `ValueError`.

    `mark` is the writer's decimal mark, if known. `whole` says that no fraction is expected.
    """
    if _PLAIN.fullmatch(text):
        return Decimal(text), ""
    if _SCIENTIFIC.fullmatch(text):
        return Decimal(text.replace(",", ".")), ""
    parts = _PARTS.fullmatch(_plain(text))
    digits = parts[4].strip() if parts else ""
    if not parts or not (marks := _marks(digits)):
        raise ValueError(_('"%s" is not a number.') % text[:40])
    if len(marks) == 1:
        mark = marks[0]
    elif (either := _EITHER.fullmatch(digits)) and not mark:
        if not whole or digits.endswith(".000"):
            raise Unclear(
                _(
                    '"%(text)s" could be %(large)s or a number with decimals. Write it without '
                    "the thousands separator."
                )
                % {"text": text, "large": digits.replace(either[1], "")}
            )
        mark = "." if either[1] == "," else ","
    units, _mark, fraction = digits.partition(mark or ".")
    number = Decimal(re.sub(r"\D", "", units) + "." + fraction)
    # A spreadsheet's binary fractions leave noise, as in 19.989999999999998.
    if len(fraction) > 9 and number < 10**15:
        number = round(number, 9)
    return -number if parts[1] or parts[3] else number, f"{parts[2]} {parts[5]}".strip()


def read_typed(text: str) -> tuple[Decimal, str]:
    """Like `read`, for one number in a form, where only the language can settle a doubt."""
    text = _plain(text)
    point, group = get_decimal_symbol(money.locale()), get_group_symbol(money.locale())
    native = set(re.findall(r"[.,](?=\d)", text)) <= {point, group}
    found = read(text, point if native else None)
    # A point alone is understood everywhere. A comma in the wrong role may be a slip of the finger.
    if "," in text and decimal_mark(text) not in (None, point):
        example = f"1234{point}50"
        raise Unclear(
            _('"%(text)s" could be read in two ways. Write it like %(example)s.')
            % {"text": text, "example": example}
        )
    return found


def percent(rate: Decimal | str) -> str:
    """7.2500 becomes "7.25%", in the reader's language."""
    return f"{formats.number_format(Decimal(rate).normalize())}%"


def is_own_currency(sign: str) -> bool:
    """Whether it is the shop's currency's symbol, code or name, or nothing at all."""
    return _words(sign) <= _signs(settings.SHOP_CURRENCY, money.locale())


def _marks(digits: str) -> list[str]:
    return [mark for mark, pattern in _WRITTEN_WITH.items() if pattern.fullmatch(digits)]


@cache
def _signs(currency: str, locale: Locale) -> set[str]:
    english = get_currency_symbol(currency, "en")
    signs = {currency, english, *(get_currency_symbol(currency, to) for to in ("en_001", locale))}
    signs |= {get_currency_name(currency, count, locale) for count in (1, 2)}
    if not english[-1].isalpha():
        signs.add(english[-1])  # the $ of CA$
    with suppress(UnknownLocaleError, ValueError):
        # A currency's code starts with its country's.
        signs.add(get_currency_symbol(currency, Locale.parse(f"und_{currency[:2]}")))
    return _words(" ".join(signs))


def _words(text: str) -> set[str]:
    return {word.rstrip(".") for word in _plain(text).casefold().split()} - {""}


def _plain(text: str) -> str:
    # A price copied from a right-to-left page brings invisible marks of direction with it.
    text = re.sub("[\u061c\u200e\u200f]", "", unicodedata.normalize("NFKC", text))
    return text.replace("\N{MINUS SIGN}", "-").strip()
