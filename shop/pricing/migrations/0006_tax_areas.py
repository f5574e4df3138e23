import django.db.models.deletion
from django.db import migrations, models


def file_the_rates(apps, schema_editor):
    """Each under its country and region, which is among the keys of any address there."""
    TaxArea = apps.get_model("pricing", "TaxArea")
    rates = apps.get_model("pricing", "TaxRate").objects.values_list("pk", "country", "region")
    TaxArea.objects.bulk_create(
        TaxArea(rate_id=pk, key=f"{country}|{region}|") for pk, country, region in rates
    )


class Migration(migrations.Migration):
    dependencies = [
        ("pricing", "0005_keep_shipping_free"),
    ]

    operations = [
        migrations.CreateModel(
            name="TaxArea",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(db_index=True, max_length=140)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AlterModelOptions(
            name="taxrate",
            options={
                "ordering": [
                    "country",
                    "region",
                    "postcodes",
                    "cities",
                    "tax_class",
                    "priority",
                    "pk",
                ]
            },
        ),
        migrations.RemoveIndex(
            model_name="taxrate",
            name="tax_rate_by_place",
        ),
        migrations.RemoveField(
            model_name="taxrate",
            name="key",
        ),
        migrations.AddIndex(
            model_name="taxrate",
            index=models.Index(fields=["country", "region"], name="tax_rate_by_region"),
        ),
        migrations.AddField(
            model_name="taxarea",
            name="rate",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="pricing.taxrate"
            ),
        ),
        migrations.RunPython(file_the_rates, migrations.RunPython.noop),
    ]
