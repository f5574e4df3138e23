import django_countries.fields
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0006_skipped_steps"),
    ]

    operations = [
        migrations.AddField(
            model_name="shop",
            name="deducts_tax_from_exports",
            field=models.BooleanField(
                default=False, help_text="Where prices include tax, exports cost that much less."
            ),
        ),
        migrations.AddField(
            model_name="shop",
            name="tax_added_in",
            field=django_countries.fields.CountryField(
                blank=True,
                help_text="Though prices include tax, it is added to them for these countries.",
                max_length=746,
                multiple=True,
            ),
        ),
    ]
