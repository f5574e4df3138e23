"""A row's cells as typed values. A bad cell is reported and read as blank, so checking goes on."""

import html
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import TypeVar

from django.conf import settings
from django.utils.translation import gettext as _

from shop.core import money, numbers
from shop.core.sheets import YES_OR_NO, squash
from shop.sales.importing import dates
from shop.sales.importing.columns import Columns, Format
from shop.sales.importing.notation import Notation
from shop.sales.importing.report import Report

T = TypeVar("T")

#: The most units or grams: well inside a 32-bit column.
MAX_COUNT = 10**9

_GRAMS = {
    **dict.fromkeys(["g", "grams"], Decimal(1)),
    **dict.fromkeys(["lb", "lbs"], Decimal("453.59237")),
    "kg": Decimal(1000),
    "oz": Decimal("28.349523125"),
}
LIST_COMMA = re.compile(r"(?<!\\),")


@dataclass(slots=True)
class Row:
    number: int
    cells: Mapping[str, str]
    columns: Columns
    notation: Notation
    report: Report
    tax_classes: Sequence[str]
    #: Whether a blank cell clears what the shop has.
    replace: bool = False
    faulty: bool = False

    def __getitem__(self, key: str) -> str:
        return self.cells.get(key, "")

    def states(self, key: str) -> bool:
        return bool(self[key]) or (self.replace and key in self.columns)

    def fault(self, key: str, message: str) -> None:
        self.faulty = True
        self.report.faults.add(message, self.number, self.columns.header(key))

    def note(self, key: str, message: str) -> None:
        self.report.notes.add(message, self.number, self.columns.header(key))

    def skip(self, reason: str, name: str = "") -> None:
        name = (name or self["name"] or self["handle"] or self["sku"])[:80]
        self.report.skipped.add(f"{name}: {reason}" if name else reason, self.number)

    def line(self, key: str, limit: int = 255) -> str:
        """The cell as one line of plain text."""
        return self.fit(key, self[key], limit)

    def fit(self, key: str, text: str, limit: int = 255) -> str:
        if self.columns.format == Format.WOOCOMMERCE and ";" in text:
            text = html.unescape(text)  # WordPress stores "&" as "&amp;"
        text = " ".join(text.split())
        if len(text) > limit:
            self.fault(key, _("It has over %d characters. Shorten it.") % limit)
        return text[:limit]

    def items(self, key: str) -> list[str]:
        r"""The cell as a list, in which `\,` is a comma."""
        parts = LIST_COMMA.split(self[key])
        return distinct(self.fit(key, part.replace("\\,", ","), 2000) for part in parts)

    def keyword(self, key: str, meanings: Mapping[str, T], expected: str) -> T | None:
        if not (text := self[key]):
            return None
        plain = unicodedata.normalize("NFKC", text).casefold().replace("\N{MINUS SIGN}", "-")
        # A number is not squashed, since -1 is not 1.
        for word in (plain, plain.removesuffix(".0") if re.search(r"\d", plain) else squash(plain)):
            if word in meanings:
                return meanings[word]
        names = {"text": text[:40], "expected": expected}
        self.fault(key, _('"%(text)s" is not known. Write %(expected)s.') % names)
        return None

    def flag(self, key: str) -> bool | None:
        return self.keyword(key, YES_OR_NO, "true / false")

    def money(self, key: str) -> money.Money | None:
        if not (found := self._number(key, whole=money.precision() == 0)):
            return None
        amount, sign = found
        names = {"text": self[key], "currency": settings.SHOP_CURRENCY}
        if sign and not numbers.is_own_currency(sign):
            self.fault(key, _('"%(text)s" is not an amount in %(currency)s.') % names)
        elif amount < 0:
            self.fault(key, _('"%(text)s" is below zero.') % names)
        else:
            try:
                return money.from_decimal(amount)
            except ValueError as error:
                self.fault(key, str(error))
        return None

    def integer(self, key: str) -> int | None:
        if not (found := self._number(key, whole=True)):
            return None
        number, unit = found
        if unit or abs(number) > MAX_COUNT or number != int(number):
            self.fault(key, _('"%s" is not a whole number up to a billion.') % self[key])
            return None
        return int(number)

    def grams(self, key: str) -> int | None:
        in_grams = _GRAMS.get(self.columns.weight_unit) == 1 and self[key][-1:].isdigit()
        if not (found := self._number(key, whole=in_grams)):
            return None
        number, unit = found
        if not number:
            return 0
        if (factor := _GRAMS.get(unit.casefold() or self.columns.weight_unit)) is None:
            self.fault(key, _('Give the unit (g, kg, lb or oz) in the header, as "Weight (kg)".'))
        elif not 0 <= number * factor <= MAX_COUNT:
            self.fault(key, _('"%s" is not a weight up to 1,000 tonnes.') % self[key])
        else:
            return int((number * factor).to_integral_value(ROUND_HALF_UP))
        return None

    def moment(self, key: str, *, end: bool = False) -> datetime | None:
        try:
            return dates.read(self[key], self.notation.date_order(), end=end) if self[key] else None
        except ValueError as error:
            self.fault(key, str(error))
            return None

    def _number(self, key: str, *, whole: bool = False) -> tuple[Decimal, str] | None:
        if not (text := self[key]):
            return None
        try:
            return numbers.read(text, self.notation.decimal_mark(key, text), whole=whole)
        except numbers.Unclear as doubt:
            self.fault(key, f"{doubt} " + _("Or give the decimal mark with --decimal."))
        except ValueError as error:
            self.fault(key, str(error))
        return None


def distinct(words: Iterable[str]) -> list[str]:
    found: dict[str, str] = {}
    for word in filter(None, words):
        found.setdefault(word.casefold(), word)
    return list(found.values())
