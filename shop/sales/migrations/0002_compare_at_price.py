import json

from django.db import migrations
from django.db.models import CharField, F
from django.db.models.functions import Cast

import shop.core.fields


def separate_from_sales(apps, schema_editor):
    """Shopify's price and compare-at price were stored as a sale with no dates.

    What came from WooCommerce or was entered in the admin is a real sale, and stays one.
    """
    entered = apps.get_model("admin", "LogEntry").objects.filter(
        content_type__app_label="sales", content_type__model="product", action_flag=1
    )
    imported = (
        apps.get_model("sales", "Product")
        .objects.exclude(source__startswith="id:")
        .annotate(logged_as=Cast("pk", CharField()))
        .exclude(logged_as__in=entered.exclude(object_id=None).values("object_id"))
    )
    apps.get_model("sales", "Variant").objects.filter(
        product__in=imported.values("pk"),
        sale_price__lt=F("regular_price"),
        sale_starts=None,
        sale_ends=None,
    ).update(compare_at_price=F("regular_price"), regular_price=F("sale_price"), sale_price=None)


def restate_waiting_imports(apps, schema_editor):
    for batch in apps.get_model("sales", "ImportBatch").objects.iterator():
        listings = json.loads(batch.listings)
        for item in (item for listing in listings for item in listing["items"]):
            if (charged := item.pop("charged")) is not None:
                item["fields"]["regular_price"] = charged
            if (struck_out := item.pop("struck_out")) is not None:
                item["fields"]["compare_at_price"] = struck_out or None
        batch.listings = json.dumps(listings)
        batch.save(update_fields=["listings"])


class Migration(migrations.Migration):
    dependencies = [
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("sales", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="variant",
            name="compare_at_price",
            field=shop.core.fields.MoneyField(
                blank=True,
                help_text="Shown struck out beside the regular price. Nobody pays it.",
                null=True,
                verbose_name="compare-at price",
            ),
        ),
        migrations.RunPython(separate_from_sales, migrations.RunPython.noop),
        migrations.RunPython(restate_waiting_imports, migrations.RunPython.noop),
    ]
