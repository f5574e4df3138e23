"""Brings returns, outcomes and histories that were stored before arrivals were counted into line."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, F, OuterRef, Q

OPEN = ["requested", "approved"]
#: As they were written, in the languages that the shop came in.
STOCK_NOTES = [
    "Back in stock: ",
    "De vuelta en el stock: ",
    "The items go back into stock.",
    "Los artículos vuelven al stock.",
]


def count_arrivals(apps: Any, _editor: Any) -> None:
    returns = apps.get_model("refunds", "Return").objects
    items = apps.get_model("refunds", "ReturnItem").objects
    returns.filter(status="received").update(refunded=F("refund"))
    items.filter(request__status="received").update(received=F("quantity"), settled=F("quantity"))
    # A withdrawal with nothing to send back waits for no parcel, only for its money.
    on_the_way = items.filter(request__order=OuterRef("order"), request__status__in=OPEN)
    returns.filter(~Exists(on_the_way), status__in=OPEN).update(status="arrived")


def set_outcomes(apps: Any, _editor: Any) -> None:
    def has(model: str, *conditions: Q, order: str = "order", **values: Any) -> Exists:
        rows = apps.get_model(model).objects.filter(*conditions, **values)
        return Exists(rows.filter(**{order: OuterRef("pk")}))

    line = "orders.OrderLine"
    has_goods = has(line, shipped__gt=F("returning") + F("returned"))
    undone = apps.get_model("orders.Order").objects.filter(
        ~has(line, quantity__gt=F("cancelled") + F("shipped")),
        ~has_goods | Q(credited=F("total"), credited__gt=0),
        status__in=["shipped", "delivered"],
    )
    is_pending = has(
        "payments.Refund", order="payment__subject", payment__purpose="order", status="pending"
    )
    sent_back = has("refunds.Return", ~Q(kind="exchange"), items__settled__gt=0)
    exchanging = has("refunds.Return", kind="exchange", status__in=OPEN)
    coming_back = has(line, returning__gt=0)
    undone.filter(coming_back, ~exchanging).update(outcome="returning")
    done = undone.filter(~coming_back, outcome="")
    done.filter(sent_back, ~has_goods).update(outcome="returned")
    done.filter(is_pending).update(outcome="refunding")
    done.update(outcome="refunded")


def hide_stock_notes(apps: Any, _editor: Any) -> None:
    events = apps.get_model("orders", "Event").objects
    for start in STOCK_NOTES:
        events.filter(text__startswith=start).update(staff_only=True)


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0002_outcome_and_staff_notes"),
        ("payments", "0001_initial"),
        ("refunds", "0002_arrivals"),
    ]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (count_arrivals, set_outcomes, hide_stock_notes)
    ]
