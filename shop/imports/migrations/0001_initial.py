from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


def grant(apps: Any, _editor: Any) -> None:
    """To the roles that import products and look after customers, as a manager does."""
    roles = apps.get_model("auth", "Group").objects.all()
    for held in ("import_products", "change_user"):
        roles = roles.filter(permissions__codename=held)
    for role in roles:
        # Django makes new permissions only after the last migration.
        kinds = apps.get_model("contenttypes", "ContentType").objects
        permission, _made = apps.get_model("auth", "Permission").objects.get_or_create(
            content_type=kinds.get_or_create(app_label="imports", model="upload")[0],
            codename="move_in",
            defaults={"name": "Can import customers, past orders and redirects"},
        )
        role.permissions.add(permission)


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ImportedCustomer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=30)),
                ("name", models.CharField(max_length=255, verbose_name="file")),
                (
                    "created",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="uploaded"
                    ),
                ),
                ("language", models.CharField(max_length=20)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("checking", "Being checked"),
                            ("faulty", "Has faults"),
                            ("ready", "Ready to import"),
                            ("writing", "Importing"),
                            ("done", "Imported"),
                            ("stopped", "Stopped"),
                            ("failed", "Failed"),
                        ],
                        default="checking",
                        max_length=10,
                    ),
                ),
                ("report", models.JSONField(default=dict)),
                ("written", models.JSONField(default=dict)),
                ("size", models.PositiveIntegerField(default=0)),
                ("done", models.PositiveIntegerField(default=0)),
                ("check_number", models.PositiveSmallIntegerField(default=0)),
                ("heard", models.DateTimeField(null=True)),
                (
                    "by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "file from another shop",
                "verbose_name_plural": "files from another shop",
                "ordering": ["-pk"],
                "permissions": [("move_in", "Can import customers, past orders and redirects")],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Piece",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("check_number", models.PositiveSmallIntegerField(default=0)),
                ("content", models.BinaryField()),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pieces",
                        to="imports.upload",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "default_permissions": (),
            },
        ),
        migrations.RunPython(grant, migrations.RunPython.noop),
    ]
