from django.db import migrations, models

import shop.sales.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("sales", "0014_gift_cards"),
    ]

    operations = [
        migrations.AddField(
            model_name="category",
            name="description",
            field=shop.sales.models.fields.RichTextField(
                blank=True, help_text="Shown above its products."
            ),
        ),
        migrations.AddField(
            model_name="category",
            name="picture",
            field=shop.sales.models.fields.PictureField(blank=True, upload_to=""),
        ),
        migrations.AddField(
            model_name="category",
            name="position",
            field=models.PositiveSmallIntegerField(
                blank=True,
                help_text="Lower numbers come first, and then the rest by name.",
                null=True,
            ),
        ),
    ]
