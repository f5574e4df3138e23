"""A shop with no shipping method shipped free everywhere. One that has sold that way goes on."""

from typing import Any

from django.db import migrations
from django.utils.translation import gettext as _


def keep_selling(apps: Any, schema_editor: Any) -> None:
    Zone, Method = (apps.get_model("pricing", name) for name in ("ShippingZone", "ShippingMethod"))
    if Method.objects.exists() or not apps.get_model("orders", "Order").objects.exists():
        return
    zones = list(Zone.objects.all())
    if all(zone.countries for zone in zones):
        zones.append(Zone.objects.create(name=_("Everywhere")))
    Method.objects.bulk_create(Method(zone=zone, name=_("Standard delivery")) for zone in zones)


class Migration(migrations.Migration):
    dependencies = [("orders", "0001_initial"), ("pricing", "0004_delivery_dates_and_pickup")]

    operations = [migrations.RunPython(keep_selling, migrations.RunPython.noop)]
