"""A parcel that nobody confirms counts as delivered in the end, so that return periods start."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, F, Max, OuterRef, QuerySet
from django.utils import timezone

from shop.core.models import Shop
from shop.jobs import services as jobs
from shop.orders import daily_totals, deliveries, funds
from shop.orders.changes import Actor, changing, lock
from shop.orders.models import Order, Parcel, ParcelLine
from shop.payments import disputes

AT_A_TIME = 100
UNEVENTFUL = (Parcel.Status.SHIPPED, Parcel.Status.IN_TRANSIT, Parcel.Status.OUT_FOR_DELIVERY)


def deliver_soon() -> None:
    if not jobs.is_scheduled(deliver_some) and _overdue(Shop.current().delivery_days).exists():
        jobs.schedule(deliver_some)


def deliver_some(after: int = 0) -> None:
    """A job, which leaves the parcels beyond its share to another."""
    days = Shop.current().delivery_days
    found = list(_overdue(days).filter(pk__gt=after).values_list("pk", "order")[:AT_A_TIME])
    for pk, order in found:
        with transaction.atomic():
            if since := _due(lock(order), pk, days):
                with changing(order, Actor()) as change:
                    deliveries.assume_delivered(change, pk, since)
    if len(found) == AT_A_TIME:
        jobs.schedule(deliver_some, found[-1][0])


def _due(order: Order, pk: int, days: int) -> datetime | None:
    """Since when it counts as delivered, if it does. Never before the day that was promised."""
    parcel = _overdue(days).filter(pk=pk).aggregate(news=Max("last_news"))
    if not parcel["news"]:
        return None
    since: datetime = parcel["news"] + timedelta(days=days)
    if order.days_count_from and (promised := order.arrival):
        since = max(since, daily_totals.midnight(promised.latest + daily_totals.DAY))
    return since if since <= timezone.now() else None


def _overdue(days: int) -> QuerySet[Parcel]:
    """Not one that waits at the counter, was refunded, or whose payment is disputed."""
    rows = ParcelLine.objects.filter(parcel=OuterRef("pk"))
    standing = ParcelLine.objects.filter(line__shipped__gt=F("line__returned"))
    is_awaited = Exists(standing.filter(parcel=OuterRef("pk"))) | (
        ~Exists(rows) & Exists(standing.filter(parcel__order=OuterRef("order")))
    )
    disputed = disputes.undecided().filter(
        payment__purpose=funds.PURPOSE, payment__subject=OuterRef("order")
    )
    silent = (
        Parcel.objects.filter(is_awaited, status__in=UNEVENTFUL if days else [])
        .filter(order__pickup__isnull=True)
        .filter(~Exists(disputed))
        .annotate(last_news=Max("timeline__created"))
    )
    return silent.filter(last_news__lte=timezone.now() - timedelta(days=days)).order_by("pk")
