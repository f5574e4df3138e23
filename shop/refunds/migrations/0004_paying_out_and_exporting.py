"""Paying out a return and exporting orders came with other permissions. Each gets its own.

An owner may have renamed, copied or edited any role, so a role is known by what it holds.
"""

from typing import Any

from django.db import migrations

NEW = {
    "refunds.settle_return": ("return", "Can pay out for a return or an exchange that has arrived"),
    "orders.export_order": ("order", "Can export orders and invoices"),
}
WAREHOUSE_WORK = {"orders.fulfil_order", "sales.view_stockmove"}


def due_to(held: set[str], name: str) -> list[str]:
    """The new permissions for a role or an account that holds these."""
    is_warehouse = name == "Warehouse" or bool(held & WAREHOUSE_WORK)
    refunds = "orders.refund_order" in held
    rules = {
        "refunds.settle_return": "refunds.decide_return" in held and (refunds or not is_warehouse),
        "orders.export_order": "orders.view_document" in held,
    }
    return [permission for permission, applies in rules.items() if applies]


def grant(apps: Any, _editor: Any) -> None:
    groups = apps.get_model("auth", "Group").objects.all()
    users = apps.get_model("accounts", "User").objects.exclude(user_permissions=None)
    holders = [(each.permissions, each.name) for each in groups]
    holders += [(each.user_permissions, "") for each in users]
    for permissions, name in holders:
        rows = permissions.values_list("content_type__app_label", "codename")
        for due in due_to({".".join(row) for row in rows}, name):
            permissions.add(_permission(apps, due))


def _permission(apps: Any, name: str) -> Any:
    """Django makes new permissions only after the last migration."""
    app, codename = name.split(".")
    model, label = NEW[name]
    kinds = apps.get_model("contenttypes", "ContentType").objects
    kind, _made = kinds.get_or_create(app_label=app, model=model)
    permissions = apps.get_model("auth", "Permission").objects
    return permissions.get_or_create(
        content_type=kind, codename=codename, defaults={"name": label}
    )[0]


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("refunds", "0003_repair_returns"),
    ]

    operations = [migrations.RunPython(grant, migrations.RunPython.noop)]
