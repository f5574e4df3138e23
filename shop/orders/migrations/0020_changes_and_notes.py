"""Each order learns when it last changed, and a role that ships or changes orders can add notes."""

from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce


def date_changes(apps: Any, _editor: Any) -> None:
    events = apps.get_model("orders", "Event").objects.filter(order=OuterRef("pk"))
    latest = Subquery(events.order_by("-pk").values("created")[:1])
    apps.get_model("orders", "Order").objects.update(changed=Coalesce(latest, "created"))


def grant(apps: Any, _editor: Any) -> None:
    for role in apps.get_model("auth", "Group").objects.all():
        held = role.permissions.filter(content_type__app_label="orders")
        if akin := held.filter(codename__in=["fulfil_order", "change_order"]).first():
            noting, _made = apps.get_model("auth", "Permission").objects.get_or_create(
                content_type=akin.content_type,
                codename="note_order",
                defaults={"name": "Can add a staff note to an order"},
            )
            role.permissions.add(noting)


class Migration(migrations.Migration):
    dependencies = [("orders", "0019_days_parcels")]

    operations = [
        migrations.RunPython(date_changes, migrations.RunPython.noop),
        migrations.RunPython(grant, migrations.RunPython.noop),
    ]
