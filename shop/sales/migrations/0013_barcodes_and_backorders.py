from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("sales", "0012_roles_for_sales_and_alerts")]

    operations = [
        migrations.AddField(
            "variant",
            "barcode",
            models.CharField(blank=True, db_index=True, max_length=255, verbose_name="barcode"),
        ),
        migrations.AddField(
            "variant",
            "backorders",
            models.BooleanField(
                default=False,
                help_text="Shoppers are told that it ships later.",
                verbose_name="keep selling when out of stock",
            ),
        ),
        migrations.AlterField(
            "variant",
            "stock",
            models.IntegerField(
                blank=True, help_text="Empty: not tracked, and always in stock.", null=True
            ),
        ),
        migrations.AddConstraint(
            "variant",
            models.CheckConstraint(
                condition=models.Q(stock__gte=0) | models.Q(backorders=True),
                name="only_backorders_are_owed",
            ),
        ),
    ]
