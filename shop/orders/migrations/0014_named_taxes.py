from django.db import migrations, models
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce

import shop.core.fields
import shop.pricing.tax.parts


def carry_over(apps, schema_editor):
    """Until now the goods went to whoever was billed. The days' sums are added up anew."""
    documents = apps.get_model("orders", "Document").objects
    place = {
        name: Coalesce(KT(f"billed_to__{name}"), models.Value(""), output_field=models.TextField())
        for name in ("country", "region")
    }
    documents.update(**place)
    documents.filter(order__includes_tax=True).update(includes_tax=True)
    apps.get_model("orders", "DailyTotal").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0013_channel"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="dailytotal",
            name="by_rate",
        ),
        migrations.AddField(
            model_name="dailytotal",
            name="by_tax",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="dailytotal",
            name="tax",
            field=shop.core.fields.MoneyField(default=0),
        ),
        migrations.AddField(
            model_name="document",
            name="buyer_tax_number",
            field=models.CharField(blank=True, max_length=32),
        ),
        migrations.AddField(
            model_name="document",
            name="country",
            field=models.CharField(blank=True, max_length=2),
        ),
        migrations.AddField(
            model_name="document",
            name="includes_tax",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="document",
            name="region",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="document",
            name="tax_relief",
            field=models.CharField(
                blank=True,
                choices=[
                    ("exempt", "Exempt customer"),
                    ("reverse_charge", "Reverse charge"),
                    ("export", "Export"),
                ],
                max_length=15,
            ),
        ),
        migrations.AddField(
            model_name="documentline",
            name="taxes",
            field=shop.pricing.tax.parts.PortionsField(),
        ),
        migrations.AddField(
            model_name="order",
            name="shipping_taxed_as_goods",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="order",
            name="shipping_taxes",
            field=shop.pricing.tax.parts.PortionsField(),
        ),
        migrations.AddField(
            model_name="order",
            name="tax_relief",
            field=models.CharField(
                blank=True,
                choices=[
                    ("exempt", "Exempt customer"),
                    ("reverse_charge", "Reverse charge"),
                    ("export", "Export"),
                ],
                max_length=15,
            ),
        ),
        migrations.AddField(
            model_name="order",
            name="taxes",
            field=shop.pricing.tax.parts.PortionsField(),
        ),
        migrations.AddField(
            model_name="orderline",
            name="taxes",
            field=shop.pricing.tax.parts.PortionsField(),
        ),
        migrations.RunPython(carry_over, migrations.RunPython.noop),
    ]
