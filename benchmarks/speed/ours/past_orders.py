"""A year of orders. One day's are placed through the shop's services, and copied in SQL."""

from datetime import timedelta
from random import Random
from typing import Any

from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Max, Model
from django.utils import timezone

from benchmarks.speed.made_up_catalogue import VARIANTS
from benchmarks.speed.ours import people
from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.core.models import Shop
from shop.jobs.models import Job
from shop.orders import checkout, daily_totals, deliveries, funds
from shop.orders import models as orders
from shop.orders.changes import Actor, changing
from shop.payments import charges, refunds
from shop.payments.models import Payment, Refund
from shop.refunds import cancellations
from shop.sales.models import Product, StockMove, Variant

ORIGINALS = 100
#: The originals are bought from the first products, and each copy from the next so many.
PRODUCTS = 100
#: One order in so many gets some money back.
REFUNDED = 10

_COPIED: list[type[Model]] = [
    *(User, orders.Order, orders.OrderLine, orders.Event, orders.Document, orders.DocumentLine),
    *(orders.Parcel, orders.ParcelLine, orders.ParcelEvent, Payment, Refund, StockMove),
]
#: Columns that hold an id, and are no foreign key.
_LOOSE: dict[str, type[Model]] = {
    "subject": orders.Order,
    "order": orders.Order,
    "part": orders.OrderLine,
}


def load(count: int) -> None:
    """The shop must have no orders yet, and at least as many products as `count`."""
    with transaction.atomic():
        _place_originals()
        last = {model: _last_id(model) for model in _COPIED}
        steps = last | {Product: PRODUCTS, Variant: PRODUCTS * sum(VARIANTS) // len(VARIANTS)}
        copies = count // ORIGINALS
        for number in range(copies):
            moment = timezone.now() - timedelta(days=365) * (1 - (number + 1) / copies)
            for model in _COPIED:
                if number:
                    _copy(model, number, steps, moment)
                elif hasattr(model, "created"):
                    model._default_manager.update(created=moment)
        _settle()
    # What the sweep and autovacuum have done by the time that a real shop is this large.
    daily_totals.keep()
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")


def _place_originals() -> None:
    Shop.objects.update(bank_details="Account 0000 0000")
    random, owner = Random(1), people.owner()
    variants = list(Variant.objects.filter(product__lte=PRODUCTS).values_list("pk", flat=True))
    customers = [Shopper(people.account(deposit=0)) for _ in range(ORIGINALS // 5)]
    for shopper in customers * 5:
        chosen = random.sample(sorted(variants), random.randint(1, 4))
        carts.add_what_fits(shopper, dict.fromkeys(chosen, 1))
        order = checkout.place(shopper, checkout.Choices("bank_transfer"))
        charges.mark_received(funds.payments_of(order).get(), owner)
        with changing(order.pk, Actor.staff(owner)) as change:
            parcel = deliveries.ship(change, deliveries.Tracking("Post", f"P{order.pk}"))
            deliveries.track(change, parcel.pk, parcel.Status.DELIVERED)
            if order.pk % REFUNDED == 0:
                cancellations.refund(change, cancellations.Credit(amount=50))
    for refund in Refund.objects.all():
        refunds.mark_sent(refund, owner)
    User.objects.update(is_staff=False, is_superuser=False)
    Job.objects.all().delete()


def _last_id(model: type[Model]) -> int:
    return int(model._default_manager.aggregate(last=Max("pk"))["last"])


def _copy(model: type[Model], number: int, steps: dict[Any, int], moment: object) -> None:
    quote = connection.ops.quote_name
    values: dict[str, str] = {}
    parameters: list[Any] = []
    for field in model._meta.concrete_fields:
        column = quote(str(field.column))
        counted = model if field.primary_key else field.related_model or _LOOSE.get(field.name)
        values[column] = column
        if counted in steps:
            values[column] = f"{column} + {number * steps[counted]}"
        elif field.name == "sequence":
            last = orders.Numbering.objects.get()
            of_its_kind = (
                f"CASE kind WHEN 'invoice' THEN {last.invoice} ELSE {last.credit_note} END"
            )
            values[column] = f"{column} + {number} * {of_its_kind}"
        elif field.name == "created":
            values[column] = "%s"
            parameters.append(field.get_db_prep_value(moment, connection))
        elif field.name in ("email", "tracking_number"):
            values[column] = f"'{number}-' || {column}"
        elif field.name == "key":
            is_sqlite = connection.vendor == "sqlite"
            values[column] = "lower(hex(randomblob(16)))" if is_sqlite else "gen_random_uuid()"
    table = model._meta.db_table
    # The moves before the first order's are the import's own counts.
    first = f"{quote('order')} <= {steps[orders.Order]}" if model is StockMove else "TRUE"
    connection.cursor().execute(
        f"INSERT INTO {table} ({', '.join(values)}) SELECT {', '.join(values.values())} "
        f"FROM {table} WHERE id <= {steps[model]} AND {first}",
        parameters,
    )


def _settle() -> None:
    """Bring what the copies do not hold into line with them, so that `audit` passes."""
    # Each variant is taken to have started with what it has now, and what has been sold of it.
    StockMove.objects.filter(reason=StockMove.Reason.COUNTED).delete()
    for kind in orders.Document.Kind.values:
        orders.Numbering.objects.update(**{kind: orders.Document.objects.filter(kind=kind).count()})
    for statement in connection.ops.sequence_reset_sql(no_style(), _COPIED):
        connection.cursor().execute(statement)
    moves, variants = StockMove._meta.db_table, Variant._meta.db_table
    sold = f"COALESCE((SELECT SUM(change) FROM {moves} WHERE variant_id = v.id), 0)"
    connection.cursor().execute(
        f"INSERT INTO {moves} (variant_id, change, reason, note, created) "
        f"SELECT id, stock - {sold}, 'counted', '', CURRENT_TIMESTAMP FROM {variants} v"
    )
