from django.db import migrations, models

import shop.core.fields


class Migration(migrations.Migration):
    dependencies = [
        ("refunds", "0001_initial"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="return",
            options={
                "ordering": ["-pk"],
                "permissions": [
                    ("decide_return", "Can approve, reject and receive a return"),
                    ("settle_return", "Can pay out for a return or an exchange that has arrived"),
                ],
            },
        ),
        migrations.AddField(
            model_name="return",
            name="refunded",
            field=shop.core.fields.MoneyField(default=0),
        ),
        migrations.AddField(
            model_name="returnitem",
            name="received",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="returnitem",
            name="restocked",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="returnitem",
            name="settled",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="return",
            name="status",
            field=models.CharField(
                choices=[
                    ("requested", "Requested"),
                    ("approved", "Approved"),
                    ("arrived", "Arrived, not yet settled"),
                    ("received", "Received"),
                    ("rejected", "Rejected"),
                    ("cancelled", "Cancelled"),
                ],
                db_index=True,
                default="requested",
                max_length=10,
            ),
        ),
    ]
