"""What the reminders have brought in, over the time for which they are kept."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, F, OuterRef, Subquery, Sum

from shop.core.money import Money
from shop.orders.models import Order
from shop.reminders.models import Reminder
from shop.reminders.services import NOT_BOUGHT

#: How soon after a reminder an order counts as its doing.
CREDITED_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Results:
    reminded: int
    recovered: int
    #: Less what was refunded since.
    sales: Money


def results() -> Results:
    following = Order.objects.filter(
        email=OuterRef("email"),
        created__gt=OuterRef("sent"),
        created__lte=OuterRef("sent") + CREDITED_FOR,
    ).exclude(status__in=NOT_BOUGHT)
    first = following.order_by("pk").values(owed=F("total") - F("credited"))[:1]
    sent = Reminder.objects.exclude(sent=None).annotate(sale=Subquery(first))
    return Results(
        **sent.aggregate(
            reminded=Count("pk"), recovered=Count("sale"), sales=Sum("sale", default=0)
        )
    )
