from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sales", "0008_variant_picture"),
    ]

    operations = [
        migrations.AddField(
            model_name="summary",
            name="merit",
            field=models.FloatField(db_default=0),
        ),
        migrations.AddField(
            model_name="summary",
            name="reviews",
            field=models.PositiveIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="summary",
            name="sold",
            field=models.BigIntegerField(db_default=0),
        ),
        migrations.AddField(
            model_name="summary",
            name="stars",
            field=models.PositiveIntegerField(db_default=0),
        ),
        migrations.AddIndex(
            model_name="summary",
            index=models.Index(fields=["sold", "product"], name="summary_by_sold"),
        ),
        migrations.AddIndex(
            model_name="summary",
            index=models.Index(fields=["merit", "product"], name="summary_by_merit"),
        ),
    ]
