"""Importing past orders. A later file brings an order's state up to date, but never its buyer."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, timedelta
from itertools import islice

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from shop.accounts.models import Postal
from shop.core import bulk
from shop.core.sheets import Row, Sheet
from shop.imports import customers
from shop.imports.importer import Importer, Outcome, Record
from shop.jobs import mail
from shop.orders import order_numbers
from shop.orders.models import Order, PastOrder
from shop.orders.past import reading
from shop.sales.importing import scratch

MAX_ROWS = 2_000
#: What an erased order has. Its row stays, so that importing the file again restores nothing.
NOBODY: Record = dict.fromkeys([*Postal.FIELDS, "email", "note"], "") | {"billing_address": None}
#: A file that a spreadsheet has saved loses its time zone. Any more, and it is another order.
_SAME_TIME = timedelta(days=2)
_FOLLOWED = [
    *("status", "payment", "lines", "items", "currency", "discount", "shipping", "tax"),
    *("includes_tax", "total", "refunded", "spent"),
]


class PastOrders(Importer):
    name = "orders"
    title = gettext_lazy("Past orders")
    intro = gettext_lazy(
        "Shopify's export of orders, as history for customers, staff and the clerk. No stock or "
        "money moves, and nobody is emailed. New orders are numbered on from the highest."
    )
    shown_at = "admin:orders_pastorder_changelist"
    columns = reading.COLUMNS
    required = reading.REQUIRED

    def read(self, sheet: Sheet) -> Iterator[Record]:
        notation, highest, reference = reading.Notation(), 0, ""
        with closing(scratch.Scratch()) as by_order:
            for row in sheet:
                reference = row["reference"] or ("" if row["total"] else reference)
                if not 0 < len(reference) <= 255:
                    row.fault("reference", _("Give the order's name, such as #1001."))
                notation.learn(row)
                highest = max(highest, reading.number_in(reference) or 0)
                by_order.add(scratch.Record(row.number, dict(row.cells), reference))
            for group in by_order.groups():
                rows = [Row(number, cells, sheet) for number, cells in islice(group, MAX_ROWS + 1)]
                head = next((row for row in rows if row["total"]), rows[0])
                if len(rows) > MAX_ROWS:
                    head.fault("reference", _("An order has at most %d rows.") % MAX_ROWS)
                order = reading.order(head, self._once(head, rows), notation)
                if not any(row.faulty for row in rows):
                    yield order | {"row": head.number, "highest": highest}

    def _once(self, head: Row, rows: list[Row]) -> Iterator[Row]:
        """Up to where the name begins again, as when exports that overlap are joined."""

        def differs(row: Row, *keys: str) -> bool:
            return any(row[key] and row[key] != head[key] for key in keys)

        for row in rows:
            if row is not head and row["total"]:
                if differs(row, "id", "created", "total"):
                    self.skip(row, "reference", _("Another order has this name."))
                    return
                if not differs(row, "item", "sku", "quantity", "price"):
                    self.skip(row, "reference", _("This order is in the file twice."))
                    return
            yield row

    def apply(self, records: list[Record], *, write: bool) -> Counter[Outcome]:
        references = [each["reference"] for each in records]
        stored = PastOrder.objects.in_bulk(references, field_name="reference")
        counts, new = Counter[Outcome](), []
        for record in records:
            order = record | {"created": datetime.fromisoformat(record["created"])}
            now = {name: order[name] for name in _FOLLOWED}
            if not (old := stored.get(order["reference"])):
                new.append(order)
            elif abs(old.created - order["created"]) > _SAME_TIME:
                self.skipped.add(_("Another order has this name."), record["row"])
            elif now.items() <= vars(old).items():
                counts["unchanged"] += 1
            else:
                counts["changed"] += 1
                if write:
                    PastOrder.objects.filter(pk=old.pk).update(**now)
        if new and write:
            _create(new)
        else:
            for order in _number(new):
                words = _("It keeps its name, but has no free number in it, so it is given one.")
                self.notes.add(words, order["row"])
        counts["new"] = len(new)
        return counts


def _create(orders: list[Record]) -> None:
    order_numbers.lock()
    unnumbered = _number(orders)
    spare = order_numbers.reserve(len(unnumbered), above=orders[0]["highest"])
    for order, number in zip(unnumbered, spare, strict=True):
        order["id"] = number
    accounts = customers.imported({order["email"] for order in orders})
    erased = {email for email, now in accounts.items() if now.endswith(mail.NOWHERE)}
    bulk.create(PastOrder, [each | NOBODY if each["email"] in erased else each for each in orders])


def _number(orders: list[Record]) -> list[Record]:
    """Give each the number in its name. Returns those for which that will not do."""
    wanted = [reading.number_in(order["reference"]) or 0 for order in orders]
    taken = {
        *Order.objects.filter(pk__in=wanted).values_list("pk", flat=True),
        *PastOrder.objects.filter(pk__in=wanted).values_list("pk", flat=True),
    }
    for order, number in zip(orders, wanted, strict=True):
        if number and number not in taken:
            order["id"] = number
            taken.add(number)
    return [order for order in orders if "id" not in order]
