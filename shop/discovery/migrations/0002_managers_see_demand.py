"""An owner may have renamed or copied the Manager's role, so it is also known by what it holds."""

from typing import Any

from django.db import migrations

MANAGING = {"core.change_shop", "sales.change_product"}


def grant(apps: Any, _editor: Any) -> None:
    for role in apps.get_model("auth", "Group").objects.all():
        rows = role.permissions.values_list("content_type__app_label", "codename")
        if role.name == "Manager" or {".".join(row) for row in rows} >= MANAGING:
            role.permissions.add(_permission(apps))


def _permission(apps: Any) -> Any:
    """Django makes new permissions only after the last migration."""
    kinds = apps.get_model("contenttypes", "ContentType").objects
    kind, _made = kinds.get_or_create(app_label="discovery", model="missedsearch")
    return apps.get_model("auth", "Permission").objects.get_or_create(
        content_type=kind,
        codename="view_missedsearch",
        defaults={"name": "Can view search with no good result"},
    )[0]


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("discovery", "0001_initial"),
    ]

    operations = [migrations.RunPython(grant, migrations.RunPython.noop)]
