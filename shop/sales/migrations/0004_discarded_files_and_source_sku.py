from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sales", "0003_tax_classes"),
    ]

    operations = [
        migrations.CreateModel(
            name="DiscardedFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="product",
            name="source_sku",
            field=models.CharField(blank=True, db_index=True, editable=False, max_length=255),
        ),
    ]
