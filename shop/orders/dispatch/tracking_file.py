"""Reading the tracking numbers that a label tool writes."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from shop.core.sheets import BadFile, Finding, Row, Sheet, squash
from shop.orders import search
from shop.orders.deliveries import Tracking
from shop.orders.models import Parcel

MAX_ROWS = 20_000

_NUMBER = (
    "Tracking number, Tracking, Tracking numbers, Tracking no, Tracking code, Tracking ID, "
    "Shipment - Tracking Number, Package tracking number, Track and trace code, Waybill, AWB, "
    "Consignment number, Sendungsnummer, Numéro de suivi, Número de seguimiento"
)
# A file may have several columns of one kind, such as a tool's own id for an order beside ours.
# The first that it has counts.
_ORDER = [
    *("Order number", "Order - Number", "Order", "Order no", "Order name", "Channel reference"),
    *("Order reference", "Order ID", "Reference", "Reference 1", "Bestellnummer"),
    *("Numéro de commande", "Número de pedido"),
]
_CARRIER = [
    *("Carrier", "Carrier - Name", "Shipment - Carrier", "Shipping carrier", "Tracking company"),
    *("Courier", "Shipping provider", "Provider", "Shipper"),
]
_LINK = ["Tracking URL", "Tracking link", "Tracking URL provider", "Track and trace URL"]
_POSTCODE = [
    *("Postcode", "Ship To - Postal Code", "Recipient zip", "To zip", "Zipcode", "Zip"),
    "Postal code",
]
_STATUSES = ["Status", "Label status", "Shipment status", "Refund status"]
_FLAGS = ["Voided", "Void flag", "Shipment - Voided", "Shipment - Void Flag", "Is return"]
_COLUMNS = {"number": _NUMBER} | {
    name: name for name in (*_ORDER, *_CARRIER, *_LINK, *_POSTCODE, *_STATUSES, *_FLAGS)
}

_UNUSED = re.compile(r"void|refund|cancel|error", re.IGNORECASE)
#: 9.4E+21, or that number written out: a spreadsheet keeps 15 digits.
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+|\d[.,]\d+E\d+|\d{15}0{5,}", re.IGNORECASE)
_AS_A_NUMBER = re.compile(r"(\d{1,3}(?:[,.'’\s]\d{3})+|\d+)(?:[.,]0{1,2})?")
_PLAUSIBLE = re.compile(r"(?=.*\d)[A-Za-z0-9][A-Za-z0-9._/-]{2,99}")
_LINK_FIELD: Any = Parcel._meta.get_field("tracking_url")


@dataclass(frozen=True)
class Label:
    tracking: Tracking
    row: Row
    #: Empty if the file does not say where it goes.
    postcode: str


class TrackingFile:
    def __init__(self, path: Path) -> None:
        """Raises `BadFile`, with each fault's row and column."""
        self.sheet = Sheet(path, _COLUMNS, required=["number"])
        self.order_column = self._first(_ORDER)
        if not self.order_column:
            message = _("No header row was found with these columns: %s.")
            raise BadFile(Finding(message % f'"{_ORDER[0]}"'))
        self._carrier, self._link, self._postcode = map(self._first, (_CARRIER, _LINK, _POSTCODE))
        #: By order, and then by `key`.
        self.labels: dict[int, dict[str, Label]] = defaultdict(dict)
        for count, row in enumerate(self.sheet):
            if count == MAX_ROWS:
                raise BadFile(Finding(_("The file has over %d rows. Split it.") % MAX_ROWS))
            self._read(row)

    def _first(self, keys: list[str]) -> str:
        return next((key for key in keys if key in self.sheet.columns), "")

    def _read(self, row: Row) -> None:
        if not row["number"]:
            row.note("number", _("It is left out, as it has no tracking number."))
        elif column := _unused(row):
            row.note(column, _("It is left out, as a label that was voided or is for a return."))
        elif not row[self.order_column]:
            row.note(self.order_column, _("It is left out, as it names no order."))
        else:
            order, numbers = self._order(row), _numbers(row)
            carrier, link = " ".join(row[self._carrier].split()), row[self._link]
            if len(carrier) > 100:
                row.fault(self._carrier, _("It has over %d characters. Shorten it.") % 100)
            with row.checking(self._link):
                _LINK_FIELD.run_validators(link)
            for number in numbers:
                tracking = Tracking(carrier, number, link if len(numbers) == 1 else "")
                label = Label(tracking, row, row[self._postcode])
                self.labels[order].setdefault(key(number), label)

    def _order(self, row: Row) -> int:
        if (number := search.number_in(_plain(row[self.order_column]))) is None:
            message = _('"%s" is not an order\'s number. Write 17, #17 or Order 17.')
            row.fault(self.order_column, message % row[self.order_column][:40])
        return number or 0


def key(number: str) -> str:
    """One spelling for a tracking number, whose first zeros a spreadsheet may have dropped."""
    return squash(number).lstrip("0")


def _unused(row: Row) -> str:
    """The column which says so, if any."""
    said = [column for column in _STATUSES if _UNUSED.search(row[column])]
    return next(iter(said + [column for column in _FLAGS if row.flag(column)]), "")


def _plain(text: str) -> str:
    """Without what is written round a number for a spreadsheet, or by one: ="17", '17, 1,700.00."""
    text = re.sub(r'^="(.*)"$', r"\1", unicodedata.normalize("NFKC", text)).removeprefix("'")
    number = _AS_A_NUMBER.fullmatch(text)
    return re.sub(r"\D", "", number[1]) if number else text


def _numbers(row: Row) -> list[str]:
    """A cell may hold several, and a space may be inside one or between two."""
    text = _plain(row["number"])
    numbers: list[str] = []
    for part in [text] if _ROUNDED.fullmatch(text) else re.split(r"[,;|\n]", text):
        words = part.split()
        numbers += words if all(len(word) >= 10 for word in words) else ["".join(words)]
    if any(map(_ROUNDED.fullmatch, numbers)):
        message = _(
            "A spreadsheet has rounded this tracking number, as in 9.4E+21, and its last digits "
            "are lost. Import the label tool's file without saving it from a spreadsheet, or make "
            "the column text before you fill it in."
        )
        row.fault("number", message)
    elif not (numbers and all(map(_PLAUSIBLE.fullmatch, numbers))):
        row.fault("number", _('"%s" is not a tracking number.') % row["number"][:40])
    return numbers
