"""The file that a label tool takes: a row for each order."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from shop.accounts.regions import region_code
from shop.core import spreadsheets
from shop.core.errors import ShopError
from shop.core.money import to_decimal
from shop.core.spreadsheets import Cell, Table
from shop.orders import papers
from shop.orders.dispatch import batches
from shop.orders.dispatch.batches import Batch
from shop.orders.models import Order

#: The last two are empty, for those who type them in and import the file again.
HEADER = [
    *("Order number", "Order date", "Name", "Company", "Address line 1", "Address line 2"),
    *("City", "State", "Postcode", "Country", "Phone", "Email", "Items", "SKUs", "Quantity"),
    *("Weight (g)", "Weight (kg)", "Weight (oz)", "Shipping method", "Value", "Cash on delivery"),
    *("Currency", "Carrier", "Tracking number"),
]
GRAMS_IN_AN_OUNCE = Decimal("28.349523125")
#: Their carriers know a state by its code.
_CODED = ("US", "CA", "AU", "BR", "IT")


@transaction.atomic
def export(ids: Collection[int]) -> Batch:
    """The orders to make labels for. From now on, a change to one of them holds it back."""
    batch = batches.gather(ids, lock=True)
    for order in batch.orders:
        if order.pickup:
            batch.hold(order.pk, collected())
    batches.record(batch.orders, papers.LABEL)
    return batch


def collected() -> ShopError:
    return ShopError("pickup", _("The customer collects it, so it needs no label."))


def encode(batch: Batch, *, for_spreadsheet: bool = False) -> Iterator[bytes]:
    """A label tool would print the apostrophe that keeps a spreadsheet from making 2134 of the
    postcode 02134. So its file guards only what could run as a formula."""
    if for_spreadsheet:
        return spreadsheets.encode(table(batch))
    return spreadsheets.encode(table(batch), ".", spreadsheets.guard_formula)


def table(batch: Batch) -> Table:
    yield HEADER
    yield from map(_row, batch.orders)


def _row(order: Order) -> list[Cell]:
    units, country = batches.to_ship(order), str(order.country)
    grams = sum(line.grams * count for line, count in units.items())
    value = sum(line.total * count // line.quantity for line, count in units.items())
    state = (country in _CODED and region_code(country, order.region)) or order.region
    return [
        *(order.pk, order.created, order.name, order.company, order.line1, order.line2),
        *(order.city, state, order.postcode, country, _dialled(order.phone), order.email),
        ", ".join(f"{count} x {line}" for line, count in units.items()),
        ", ".join(line.sku for line in units if line.sku),
        *(sum(units.values()), grams, Decimal(grams) / 1000, round(grams / GRAMS_IN_AN_OUNCE, 2)),
        *(
            order.shipping_name,
            to_decimal(value),
            to_decimal(order.cash_to_collect) if order.cash_to_collect else None,
        ),
        *(settings.SHOP_CURRENCY, "", ""),
    ]


def _dialled(phone: str) -> str:
    """Without the plus, which starts a formula: +1 503 is 1 503, and +49 30 is 0049 30."""
    return re.sub(r"^\+\s*(1?)", lambda found: found[1] or "00", phone)
