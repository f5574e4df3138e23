from typing import Any

from django.db import migrations, models


def keep_selling(apps: Any, schema_editor: Any) -> None:
    """A shop that has sold with no tax rates has decided to charge none."""
    has_rates = apps.get_model("pricing", "TaxRate").objects.exists()
    if apps.get_model("orders", "Order").objects.exists() and not has_rates:
        apps.get_model("core", "Shop").objects.update(charges_no_tax=True)


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0005_country_and_no_tax"),
        ("orders", "0001_initial"),
        ("pricing", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="shop",
            name="skipped_steps",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.RunPython(keep_selling, migrations.RunPython.noop),
    ]
