from typing import Any

from django.db import migrations, models


def grant(apps: Any, _editor: Any) -> None:
    """To the roles that keep the shop's settings, as a manager does."""
    permissions = apps.get_model("auth", "Permission").objects
    for role in apps.get_model("auth", "Group").objects.filter(permissions__codename="change_shop"):
        # Django makes new permissions only after the last migration.
        kinds = apps.get_model("contenttypes", "ContentType").objects
        kind, _made = kinds.get_or_create(app_label="redirects", model="redirect")
        for verb in ("view", "add", "change", "delete"):
            names = {"content_type": kind, "codename": f"{verb}_redirect"}
            role.permissions.add(
                permissions.get_or_create(**names, defaults={"name": f"Can {verb} redirect"})[0]
            )


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
    ]

    operations = [
        migrations.CreateModel(
            name="Redirect",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        help_text="The old address, such as /blogs/news. It applies only while no page is there.",
                        max_length=2000,
                        unique=True,
                        verbose_name="redirect from",
                    ),
                ),
                (
                    "target",
                    models.CharField(
                        help_text="A page of this shop, such as /pages/about, or another site's full address.",
                        max_length=2000,
                        verbose_name="redirect to",
                    ),
                ),
                (
                    "is_automatic",
                    models.BooleanField(
                        default=False, editable=False, verbose_name="left by a changed handle"
                    ),
                ),
            ],
            options={
                "verbose_name": "redirect",
                "verbose_name_plural": "redirects",
            },
        ),
        migrations.RunPython(grant, migrations.RunPython.noop),
    ]
