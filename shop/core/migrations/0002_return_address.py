from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="shop",
            name="return_address",
            field=models.TextField(
                blank=True,
                help_text="Where customers send returns. Empty uses the name and address on invoices.",
            ),
        ),
    ]
