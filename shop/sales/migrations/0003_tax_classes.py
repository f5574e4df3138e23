from django.db import migrations, models

import shop.sales.models.taxes


class Migration(migrations.Migration):
    dependencies = [("sales", "0002_compare_at_price")]

    operations = [
        migrations.CreateModel(
            name="TaxClass",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.SlugField(help_text="Such as “books”.", unique=True)),
            ],
            options={
                "verbose_name_plural": "tax classes",
                "ordering": ["name"],
                "default_permissions": (),
            },
        ),
        # The column stays as it is, and SQLite would copy every product to find that out.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    model_name="product",
                    name="tax_class",
                    field=shop.sales.models.taxes.TaxClassField(default="standard"),
                )
            ]
        ),
    ]
