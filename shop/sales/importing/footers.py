"""Rows that a spreadsheet puts among and below the products: totals, notes and headers.

A word alone proves nothing, since a product may be called "Total". A total also has nothing but
figures beside it, and those figures are as sums would be.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal

from django.conf import settings
from django.utils.translation import gettext as _

from shop.core import numbers
from shop.core.sheets import Findings, squash
from shop.core.sheets.files import Line
from shop.sales.importing.columns import Columns

#: A longer run of doubtful rows is no footer.
MAX_FOOTER_ROWS = 100

_FIGURES = ("price", "sale_price", "compare_at", "stock", "weight")
_IDENTITIES = ("name", "handle", "sku", "id")
#: The sum of price times stock, which often stands in the column of prices.
_WORTH = "worth"


def _words(text: str) -> frozenset[str]:
    return frozenset(map(squash, text.split(",")))


#: A product could have one of these names.
_TOTALS = _words(
    "total, totals, sum, totale, totali, totales, totaux, totaal, totalt, somme, somma, soma, "
    "suma, summa, summe, gesamt, ergebnis, i alt, yhteensä, razem, celkem, spolu, összesen, "
    "toplam, ukupno, σύνολο, jumlah, tổng, รวม, المجموع, סה״כ, कुल"
)
_ONLY_TOTALS = _words(
    "subtotal, subtotals, grand total, overall total, page total, running total, sum total, "
    "average, total general, total général, total geral, gran total, suma total, sous-total, "
    "subtotale, valor total, valeur totale, valore totale, gesamtwert, "
    "totale complessivo, totale generale, gesamtsumme, gesamtergebnis, gesamtbetrag, insgesamt, "
    "zwischensumme, endsumme, subtotaal, eindtotaal, delsumma, totalsumma, genel toplam, "
    "ara toplam, suma końcowa, итого, итог, всего, общий итог, разом, всього, 合計, 合计, 小計, "
    "小计, 総計, 总计, 總計, 합계, 소계, 총계, tổng cộng, الإجمالي"
)
_EITHER = _TOTALS | _ONLY_TOTALS
#: "Total stock value" is no product's name, as "Total Gym" is.
_SUMMED = _words(
    "all, amount, average, avg, cost, count, discount, excl, gross, incl, inventory, items, max, "
    "maximum, mean, median, min, minimum, net, of, price, prices, products, qty, quantity, "
    "shipping, stock, tax, units, value, vat, worth, σ"
)
#: What a cell says in place of nothing.
_FILLER = re.compile(r"[-–—]+|n/a", re.IGNORECASE)
_COUNT = re.compile(r"\(?\d+ (?:items?|products?|rows?|records?|lines?|skus?)\b\)?", re.IGNORECASE)
_NOTE = re.compile(
    rf"[*©†]|#\s|[-=_]{{3}}|[^\W\d][\w ]{{0,20}}:(?!//)|{_COUNT.pattern}|page \d|end of |"
    r"(?:all )?prices? (?:are|in|ex|valid|subject|do)|confidential\b|notes?$|"
    r"(?:report |last )?(?:exported|generated|printed|updated)(?:$|:| \d| (?:on|at|by|from)\b)",
    re.IGNORECASE,
)


@dataclass
class _Sums:
    rows: int = 0
    totals: dict[str, Decimal] = field(default_factory=lambda: defaultdict(Decimal))
    largest: dict[str, Decimal] = field(default_factory=lambda: defaultdict(Decimal))

    def add(self, figures: dict[str, Decimal]) -> None:
        self.rows += 1
        for key, figure in figures.items():
            self.totals[key] += figure
            self.largest[key] = max(self.largest[key], figure)
        self.totals[_WORTH] += figures.get("price", 0) * figures.get("stock", 0)

    def come_to(self, key: str, figure: Decimal, rows: int) -> bool:
        """Whether it is the sum of at least that many rows."""
        sums = self.totals[key], self.totals[_WORTH]
        return self.rows >= rows and figure != 0 and figure in sums


class Sieve:
    def __init__(self, columns: Columns, skipped: Findings) -> None:
        self._skipped = skipped
        self._headers = {at: name for at, name in enumerate(map(squash, columns.headers)) if name}
        self._figures = {columns.index[key]: key for key in _FIGURES if key in columns}
        self._identities = {columns.index[key] for key in _IDENTITIES if key in columns}
        self._pictures = {columns.index[key] for key in ("picture", "pictures") if key in columns}
        #: The products so far, and those since the last total.
        self._all, self._section = _Sums(), _Sums()
        #: The columns that every product so far has filled.
        self._usual = set(self._headers)
        self._last_product = self._last_total = 0
        self._currency = squash(settings.SHOP_CURRENCY)

    def products(self, lines: Iterable[Line]) -> Iterator[Line]:
        """The lines that are left. The others are reported as skipped."""
        # What is no product if the table ends here, and why.
        doubtful: list[tuple[Line, str]] = []
        for line in lines:
            figures = self._read_figures(line)
            if self._is_header(line):
                self._leave_out([*doubtful, (line, _("it repeats the header."))])
                doubtful = []
            elif self._is_total(line, figures, last=False):
                self._leave_out([(line, _a_total())])
                self._section, self._last_total = _Sums(), line.number
            elif len(doubtful) < MAX_FOOTER_ROWS and (reason := self._as_footer(line, figures)):
                doubtful.append((line, reason))
                if figures:
                    self._last_total = line.number
            else:
                for each, _reason in doubtful:
                    yield self._count(each, self._read_figures(each))
                doubtful = []
                yield self._count(line, figures)
        self._leave_out(doubtful)

    def _count(self, line: Line, figures: dict[str, Decimal]) -> Line:
        if figures:
            self._all.add(figures)
            self._section.add(figures)
            self._usual.intersection_update(line.cells)
        self._last_product = line.number
        return line

    def _leave_out(self, lines: list[tuple[Line, str]]) -> None:
        for line, reason in lines:
            self._skipped.add(f"{_first(line)[:80]}: {reason}", line.number)

    def _read_figures(self, line: Line) -> dict[str, Decimal]:
        figures = {}
        for at, key in self._figures.items():
            if at in line.cells:
                with suppress(ValueError):
                    figures[key] = numbers.read(line.cells[at], None, whole=True)[0]
        return figures

    def _is_header(self, line: Line) -> bool:
        return len(line.cells) > 1 and all(
            squash(text) == self._headers.get(at) for at, text in line.cells.items()
        )

    def _as_footer(self, line: Line, figures: dict[str, Decimal]) -> str:
        if self._is_total(line, figures, last=True):
            return _a_total()
        if not self._last_product or figures:
            return ""
        text = _first(line)
        # Shopify gives each further picture a row, which has no figures either.
        is_picture = not self._pictures.isdisjoint(line.cells)
        is_note = _NOTE.match(text) and (self._figures or len(line.cells) == 1) and not is_picture
        stands_apart = line.number > self._last_product + 1
        is_sentence = text.endswith((".", "!", "。")) or len(text.split(maxsplit=5)) > 5
        if is_note or (len(line.cells) == 1 and (stands_apart or is_sentence)):
            return _("it is a note below the table.")
        return ""

    def _is_total(self, line: Line, figures: dict[str, Decimal], *, last: bool) -> bool:
        """Less is needed of a row that no product follows."""
        if (label := self._label(line, figures)) is None:
            return False
        word = squash(re.sub(r"\(.{0,40}\)$", "", label))
        if word in _ONLY_TOTALS or (word in _TOTALS and (label.endswith(":") or not figures)):
            return True
        if not figures:
            return False
        key, figure = next(iter(figures.items()))
        sparse = not self._usual <= line.cells.keys()

        def is_sum(rows: int) -> bool:
            return any(sums.come_to(key, figure, rows) for sums in (self._section, self._all))

        # A product's price could be as high, unless the row also lacks what all products have.
        least = (self._section.largest if sparse else self._all.totals)[key]
        large = bool(self._all.rows) and figure >= least
        if word in _TOTALS or not word:
            alone = sparse and len(figures) == 1
            told = bool(word) and ((large or alone) if last else (large and sparse))
            return told or is_sum(1 if last or sparse else 2)
        words = set(map(squash, re.sub(r"[\d.,]+ ?%", "", label).split())) - {"", self._currency}
        if words & _EITHER:  # as in "Kitchen total"
            return words - _EITHER <= _SUMMED or is_sum(1 if sparse else 2)
        if words <= _SUMMED and self._last_total > self._last_product:  # as in "VAT 19%"
            return last
        return last and sparse and (is_sum(3) or (large and words <= _SUMMED))

    def _label(self, line: Line, figures: dict[str, Decimal]) -> str | None:
        """The row's one text, or "" if it has only figures. None if it says more than that."""
        label = ""
        for at, text in line.cells.items():
            if self._figures.get(at) in figures or text[0] == "=" or _COUNT.fullmatch(text):
                continue
            if _FILLER.fullmatch(text) or text == settings.SHOP_CURRENCY:
                continue
            if at in self._identities or any(map(str.isalpha, text)):
                if label:
                    return None
                label = text
        return label if len(label) <= 80 else None


def _a_total() -> str:
    return _("it is a total. If it is a product, give it a SKU or a description.")


def _first(line: Line) -> str:
    return next(iter(line.cells.values()))
