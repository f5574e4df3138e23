"""A role that can change orders and refund them can now take one too."""

from typing import Any

from django.db import migrations


def grant(apps: Any, _editor: Any) -> None:
    for role in apps.get_model("auth", "Group").objects.all():
        held = role.permissions.filter(content_type__app_label="orders")
        if {"change_order", "refund_order"} <= set(held.values_list("codename", flat=True)):
            adding, _made = apps.get_model("auth", "Permission").objects.get_or_create(
                content_type=held.get(codename="change_order").content_type,
                codename="add_order",
                defaults={"name": "Can add order"},
            )
            role.permissions.add(adding)


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("orders", "0015_delivery_dates_and_pickup"),
    ]

    operations = [migrations.RunPython(grant, migrations.RunPython.noop)]
