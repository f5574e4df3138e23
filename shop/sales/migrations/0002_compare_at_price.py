import json

from django.db import migrations
from django.db.models import F, OuterRef, Q, Subquery

import shop.core.fields


def separate_from_sales(apps, schema_editor):
    """Shopify's price and compare-at price were stored as a sale with no dates.

    Only a variant that shows signs of such a file changes. Any other may have a real sale.
    """
    moves = apps.get_model("sales", "StockMove").objects.filter(variant=OuterRef("pk"))
    links = apps.get_model("sales", "Picture").objects.filter(link__contains="shopify")
    apps.get_model("sales", "Variant").objects.alias(
        first_note=Subquery(moves.order_by("pk").values("note")[:1])
    ).filter(
        Q(first_note="Import") | Q(product__in=links.values("product")),
        # A file with no handles gives each product a source.
        product__source="",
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
    dependencies = [("sales", "0001_initial")]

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
