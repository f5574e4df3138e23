"""The next order's number, which is the database's own counter of ids. Past orders share it."""

from django.db import connection, transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from shop.core.errors import Invalid
from shop.orders.models import Order, OrderNumberStart, PastOrder

HIGHEST = 999_999_999
_TABLE = Order._meta.db_table


def upcoming() -> int:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [_TABLE])
            return int(cursor.fetchone()[0] or 0) + 1
        cursor.execute("SELECT pg_get_serial_sequence(%s, 'id')", [_TABLE])
        cursor.execute(f"SELECT last_value + is_called::int FROM {cursor.fetchone()[0]}")
        return int(cursor.fetchone()[0])


@transaction.atomic
def choose(number: int) -> None:
    lock()
    if number <= (highest := _highest_in_use()):
        words = _("There is an order %d already. Choose a higher number.") % highest
        raise Invalid("number_in_use", words, field="number")
    OrderNumberStart.objects.update_or_create(pk=1, defaults={"number": number})
    _set(number)


def lock() -> None:
    """No order is placed until the transaction ends. SQLite has only one writer anyway."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"LOCK TABLE {_TABLE} IN SHARE ROW EXCLUSIVE MODE")


def reserve(count: int, *, above: int) -> range:
    """Numbers that no order has, or will get. Nor will one get any up to `above`. Needs `lock`."""
    first = max(upcoming(), above + 1)
    _set(first + count)
    return range(first, first + count)


@transaction.atomic
def restore() -> None:
    chosen = OrderNumberStart.objects.values_list("number", flat=True).first() or 1
    if (least := max(chosen, _highest_in_use() + 1)) > upcoming():
        lock()
        reserve(0, above=least - 1)


def _highest_in_use() -> int:
    tables = Order.objects.all(), PastOrder.objects.all()
    return int(max(rows.aggregate(last=Max("pk", default=0))["last"] for rows in tables))


def _set(number: int) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [_TABLE])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [_TABLE, number - 1])
        else:
            sql = "SELECT setval(pg_get_serial_sequence(%s, 'id'), %s, false)"
            cursor.execute(sql, [_TABLE, number])
