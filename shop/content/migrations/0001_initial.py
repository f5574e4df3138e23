"""The tables exist already: `support` made them."""

import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("support", "0002_hand_over"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Policy",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True,
                                primary_key=True,
                                serialize=False,
                                verbose_name="ID",
                            ),
                        ),
                        ("title", models.CharField(max_length=100)),
                        (
                            "slug",
                            models.SlugField(
                                help_text="The end of its address. Checkout links the one called “terms”.",
                                unique=True,
                            ),
                        ),
                        (
                            "body",
                            models.TextField(
                                help_text="Markdown. The clerk quotes it a paragraph at a time, with its heading.",
                                validators=[django.core.validators.MaxLengthValidator(100000)],
                            ),
                        ),
                        (
                            "is_published",
                            models.BooleanField(default=True, verbose_name="published"),
                        ),
                    ],
                    options={
                        "verbose_name_plural": "policies",
                        "ordering": ["title", "pk"],
                    },
                ),
            ]
        )
    ]
