from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sales", "0015_category_pages"),
    ]

    operations = [
        migrations.AddField(
            model_name="category",
            name="seo_description",
            field=models.CharField(
                blank=True,
                help_text="About 160 characters show. Empty: the start of the description.",
                max_length=1000,
                verbose_name="description for search engines",
            ),
        ),
        migrations.AddField(
            model_name="category",
            name="seo_title",
            field=models.CharField(
                blank=True,
                help_text="About 60 characters show. Empty: the name.",
                max_length=255,
                verbose_name="title for search engines",
            ),
        ),
        migrations.AddField(
            model_name="product",
            name="age_group",
            field=models.CharField(
                blank=True,
                choices=[
                    ("newborn", "Up to 3 months"),
                    ("infant", "3 to 12 months"),
                    ("toddler", "1 to 5 years"),
                    ("kids", "5 to 13 years"),
                    ("adult", "Teens and adults"),
                ],
                max_length=7,
                verbose_name="age group",
            ),
        ),
        migrations.AddField(
            model_name="product",
            name="condition",
            field=models.CharField(
                blank=True,
                choices=[("new", "New"), ("refurbished", "Refurbished"), ("used", "Used")],
                help_text="Empty: new.",
                max_length=11,
                verbose_name="condition",
            ),
        ),
        migrations.AddField(
            model_name="product",
            name="gender",
            field=models.CharField(
                blank=True,
                choices=[("female", "Female"), ("male", "Male"), ("unisex", "Unisex")],
                max_length=6,
                verbose_name="gender",
            ),
        ),
        migrations.AddField(
            model_name="product",
            name="google_category",
            field=models.CharField(
                blank=True,
                help_text="A number or a path from Google's taxonomy. Empty: Google chooses.",
                max_length=255,
                verbose_name="Google product category",
            ),
        ),
        migrations.AddField(
            model_name="product",
            name="seo_description",
            field=models.CharField(
                blank=True,
                help_text="About 160 characters show. Empty: the start of the description.",
                max_length=1000,
                verbose_name="description for search engines",
            ),
        ),
        migrations.AddField(
            model_name="product",
            name="seo_title",
            field=models.CharField(
                blank=True,
                help_text="About 60 characters show. Empty: the name.",
                max_length=255,
                verbose_name="title for search engines",
            ),
        ),
        migrations.AddField(
            model_name="variant",
            name="mpn",
            field=models.CharField(
                blank=True, max_length=70, verbose_name="manufacturer's part number"
            ),
        ),
        migrations.AddField(
            model_name="variant",
            name="restock_date",
            field=models.DateField(
                blank=True,
                help_text="Shown to shoppers. Google lists a backorder only with a date.",
                null=True,
                verbose_name="backorders ship on",
            ),
        ),
    ]
