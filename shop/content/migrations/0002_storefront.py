from typing import Any

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import shop.sales.models.fields

#: A role that holds the first gains the others. An owner may have renamed or copied any role.
GAINS = {
    "view_policy": ["view_page"],
    "change_policy": [
        *("view_page", "add_page", "change_page", "delete_page"),
        *("view_section", "add_section", "change_section", "delete_section"),
        *("view_menu", "change_menu", "view_look", "change_look"),
    ],
}


def grant(apps: Any, _editor: Any) -> None:
    roles, kinds = apps.get_model("auth", "Group"), apps.get_model("contenttypes", "ContentType")
    for held, gained in GAINS.items():
        for role in roles.objects.filter(permissions__codename=held).distinct():
            for codename in gained:
                # Django makes new permissions only after the last migration.
                verb, model = codename.split("_")
                kind = kinds.objects.get_or_create(app_label="content", model=model)[0]
                permission = apps.get_model("auth", "Permission").objects.get_or_create(
                    content_type=kind, codename=codename, defaults={"name": f"Can {verb} {model}"}
                )[0]
                role.permissions.add(permission)


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("content", "0001_initial"),
        ("sales", "0015_category_pages"),
    ]

    operations = [
        migrations.CreateModel(
            name="Menu",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "place",
                    models.CharField(
                        choices=[("header", "Header"), ("footer", "Footer")],
                        editable=False,
                        max_length=10,
                        unique=True,
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "default_permissions": ("view", "change"),
            },
        ),
        migrations.CreateModel(
            name="Page",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=255)),
                (
                    "handle",
                    models.SlugField(
                        allow_unicode=True,
                        help_text="The end of its address. The page called “contact” has the contact form.",
                        max_length=255,
                        unique=True,
                    ),
                ),
                (
                    "picture",
                    shop.sales.models.fields.PictureField(
                        blank=True,
                        help_text="Shown above the text. A wide one suits best.",
                        upload_to="",
                    ),
                ),
                (
                    "body",
                    shop.sales.models.fields.RichTextField(
                        blank=True, help_text="The clerk answers from it too.", verbose_name="text"
                    ),
                ),
                (
                    "is_published",
                    models.BooleanField(
                        default=True,
                        help_text="Only staff can open a draft.",
                        verbose_name="published",
                    ),
                ),
                (
                    "seo_title",
                    models.CharField(
                        blank=True, max_length=255, verbose_name="title for search engines"
                    ),
                ),
                (
                    "seo_description",
                    models.TextField(blank=True, verbose_name="description for search engines"),
                ),
            ],
            options={
                "ordering": ["title", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Analytics",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "code",
                    models.TextField(
                        blank=True,
                        help_text="Paste it as the service gives it, with its script tags. Several can follow.",
                        validators=[django.core.validators.MaxLengthValidator(20000)],
                    ),
                ),
                (
                    "hosts",
                    models.TextField(
                        blank=True,
                        help_text="Only if it calls any that it does not name, such as *.example.com.",
                        validators=[django.core.validators.MaxLengthValidator(2000)],
                        verbose_name="other hosts",
                    ),
                ),
            ],
            options={
                "verbose_name": "analytics",
                "verbose_name_plural": "analytics",
                "default_permissions": (),
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_analytics")
                ],
            },
        ),
        migrations.CreateModel(
            name="MenuLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address", models.CharField(blank=True, max_length=2000, verbose_name="leads to")),
                ("label", models.CharField(blank=True, max_length=100)),
                (
                    "is_nested",
                    models.BooleanField(default=False, verbose_name="under the link above"),
                ),
                ("position", models.PositiveIntegerField(default=0)),
                (
                    "menu",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="content.menu",
                    ),
                ),
                (
                    "to_category",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="sales.category",
                    ),
                ),
                (
                    "to_policy",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="content.policy",
                    ),
                ),
                (
                    "to_product",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="sales.product",
                    ),
                ),
                (
                    "to_page",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="content.page",
                    ),
                ),
            ],
            options={
                "verbose_name": "link",
                "verbose_name_plural": "links",
                "ordering": ["position", "pk"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Section",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address", models.CharField(blank=True, max_length=2000, verbose_name="leads to")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("hero", "Hero"),
                            ("categories", "Categories"),
                            ("chosen", "Chosen products"),
                            ("newest", "Newest, or a category's"),
                            ("text", "Text and picture"),
                            ("promises", "Delivery, returns and help"),
                        ],
                        editable=False,
                        max_length=10,
                    ),
                ),
                ("heading", models.CharField(blank=True, max_length=150)),
                ("text", shop.sales.models.fields.RichTextField(blank=True)),
                ("picture", shop.sales.models.fields.PictureField(blank=True, upload_to="")),
                (
                    "picture_alt",
                    models.CharField(
                        blank=True,
                        help_text="For those who cannot see it. Leave it empty for a mere backdrop.",
                        max_length=255,
                        verbose_name="what the picture shows",
                    ),
                ),
                (
                    "picture_place",
                    models.CharField(
                        choices=[
                            ("after", "After the words"),
                            ("before", "Before the words"),
                            ("behind", "Behind the words, across the page"),
                        ],
                        default="after",
                        max_length=10,
                        verbose_name="the picture stands",
                    ),
                ),
                (
                    "button",
                    models.CharField(blank=True, max_length=60, verbose_name="words on the button"),
                ),
                (
                    "count",
                    models.PositiveSmallIntegerField(
                        default=8,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(24),
                        ],
                        verbose_name="how many",
                    ),
                ),
                ("is_shown", models.BooleanField(default=True, verbose_name="shown")),
                ("position", models.PositiveIntegerField(default=0)),
                (
                    "category",
                    models.ForeignKey(
                        blank=True,
                        help_text="Its newest products in stock are shown. Empty: those of the whole shop.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="sales.category",
                    ),
                ),
                (
                    "to_category",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="sales.category",
                    ),
                ),
                (
                    "to_page",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="content.page",
                    ),
                ),
                (
                    "to_policy",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="content.policy",
                    ),
                ),
                (
                    "to_product",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="sales.product",
                    ),
                ),
            ],
            options={
                "verbose_name": "section",
                "verbose_name_plural": "home page sections",
                "ordering": ["position", "pk"],
            },
        ),
        migrations.CreateModel(
            name="SectionItem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0)),
                (
                    "category",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="sales.category",
                    ),
                ),
                (
                    "product",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="sales.product",
                    ),
                ),
                (
                    "section",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="content.section",
                    ),
                ),
            ],
            options={
                "ordering": ["position", "pk"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Look",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address", models.CharField(blank=True, max_length=2000, verbose_name="leads to")),
                (
                    "favicon",
                    shop.sales.models.fields.IconField(
                        blank=True, help_text="The small picture on a browser's tab.", upload_to=""
                    ),
                ),
                (
                    "heading_font",
                    models.CharField(
                        choices=[
                            ("serif", "Book serif"),
                            ("sans", "Plain sans serif"),
                            ("geometric", "Geometric"),
                            ("humanist", "Friendly"),
                            ("condensed", "Narrow"),
                            ("slab", "Slab serif"),
                            ("didone", "Fashion serif"),
                        ],
                        default="serif",
                        max_length=10,
                    ),
                ),
                (
                    "headings",
                    models.CharField(
                        choices=[
                            ("light", "Light"),
                            ("bold", "Bold"),
                            ("capitals", "Bold capitals"),
                        ],
                        default="light",
                        max_length=10,
                    ),
                ),
                (
                    "text_font",
                    models.CharField(
                        choices=[
                            ("serif", "Book serif"),
                            ("sans", "Plain sans serif"),
                            ("geometric", "Geometric"),
                            ("humanist", "Friendly"),
                            ("condensed", "Narrow"),
                            ("slab", "Slab serif"),
                            ("didone", "Fashion serif"),
                        ],
                        default="sans",
                        max_length=10,
                    ),
                ),
                (
                    "corners",
                    models.CharField(
                        choices=[("square", "Square"), ("soft", "Soft"), ("round", "Round")],
                        default="soft",
                        max_length=10,
                    ),
                ),
                (
                    "background",
                    models.CharField(
                        choices=[("warm", "Warm"), ("white", "White"), ("cool", "Cool")],
                        default="warm",
                        max_length=10,
                    ),
                ),
                (
                    "footer",
                    models.CharField(
                        choices=[
                            ("light", "Light"),
                            ("dark", "Dark"),
                            ("coloured", "In your colour"),
                        ],
                        default="light",
                        max_length=10,
                    ),
                ),
                (
                    "announcement",
                    models.CharField(
                        blank=True, help_text="A line above every page.", max_length=150
                    ),
                ),
                (
                    "to_category",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="sales.category",
                    ),
                ),
                (
                    "to_policy",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="content.policy",
                    ),
                ),
                (
                    "to_product",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="sales.product",
                    ),
                ),
                (
                    "to_page",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="content.page",
                    ),
                ),
            ],
            options={
                "verbose_name": "look",
                "verbose_name_plural": "look",
                "default_permissions": ("view", "change"),
                "constraints": [
                    models.CheckConstraint(condition=models.Q(("id", 1)), name="one_look")
                ],
            },
        ),
        migrations.RunPython(grant, migrations.RunPython.noop),
    ]
