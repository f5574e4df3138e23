"""An owner may have renamed or copied a role, so each is known by what it holds."""

from typing import Any

from django.db import migrations

#: A role that holds the first gains the others.
GAINS = {
    ("sales.change_variant",): ["view_timedsale", "add_timedsale", "change_timedsale"],
    ("sales.view_product", "chat.change_conversation"): ["view_timedsale"],
    ("sales.change_product", "accounts.change_user"): ["view_stockalert", "delete_stockalert"],
}
NAMES = {"timedsale": "timed sale", "stockalert": "stock alert"}


def grant(apps: Any, _editor: Any) -> None:
    for role in apps.get_model("auth", "Group").objects.all():
        rows = role.permissions.values_list("content_type__app_label", "codename")
        held = {".".join(row) for row in rows}
        for needed, gained in GAINS.items():
            if held.issuperset(needed):
                role.permissions.add(*(_permission(apps, each) for each in gained))


def _permission(apps: Any, codename: str) -> Any:
    """Django makes new permissions only after the last migration."""
    verb, model = codename.split("_")
    kinds = apps.get_model("contenttypes", "ContentType").objects
    kind, _made = kinds.get_or_create(app_label="sales", model=model)
    return apps.get_model("auth", "Permission").objects.get_or_create(
        content_type=kind, codename=codename, defaults={"name": f"Can {verb} {NAMES[model]}"}
    )[0]


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("sales", "0011_timed_sales_and_stock_alerts"),
    ]

    operations = [migrations.RunPython(grant, migrations.RunPython.noop)]
