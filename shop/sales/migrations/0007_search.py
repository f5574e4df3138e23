import django.db.models.deletion
from django.db import migrations, models

import shop.core.fields

FULL_TEXT = {
    "sqlite": [
        "CREATE VIRTUAL TABLE sales_fulltext USING fts5(terms, content='', detail=none, "
        "columnsize=0, tokenize=\"ascii tokenchars './=+~@'\")",
        "CREATE TRIGGER sales_fulltext_insert AFTER INSERT ON sales_searchentry BEGIN "
        "INSERT INTO sales_fulltext (rowid, terms) VALUES (new.product_id, new.terms); END",
        "CREATE TRIGGER sales_fulltext_delete AFTER DELETE ON sales_searchentry BEGIN "
        "INSERT INTO sales_fulltext (sales_fulltext, rowid, terms) "
        "VALUES ('delete', old.product_id, old.terms); END",
    ],
    "postgresql": [
        "ALTER TABLE sales_searchentry ADD lexemes tsvector GENERATED ALWAYS AS "
        "(array_to_tsvector(string_to_array(terms, ' '))) STORED",
        # With `fastupdate`, each search would also read a list of new rows.
        "CREATE INDEX sales_fulltext ON sales_searchentry USING gin (lexemes) "
        "WITH (fastupdate = off)",
    ],
}


def add_full_text(apps, schema_editor):
    for statement in FULL_TEXT[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


def drop_full_text(apps, schema_editor):
    kind = "TABLE" if schema_editor.connection.vendor == "sqlite" else "INDEX"
    schema_editor.execute(f"DROP {kind} sales_fulltext")


class Migration(migrations.Migration):
    """The new tables are filled once all migrations have run: see `shop.sales.apps`."""

    dependencies = [
        ("sales", "0006_paragraphs"),
    ]

    operations = [
        migrations.DeleteModel("Posting"),
        migrations.DeleteModel("Offer"),
        migrations.DeleteModel("Label"),
        migrations.DeleteModel("Spelling"),
        migrations.CreateModel(
            name="SearchEntry",
            fields=[
                (
                    "product",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="sales.product",
                    ),
                ),
                ("gist", models.TextField()),
                ("terms", models.TextField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Spelling",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "initial",
                        "length",
                        "word",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("initial", models.CharField(max_length=1)),
                ("length", models.PositiveSmallIntegerField()),
                ("word", models.CharField(max_length=40)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Synonyms",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "words",
                    models.CharField(
                        help_text="Separated by commas, as in “beanie, toque, woolly hat”. Each finds them all.",
                        max_length=500,
                        verbose_name="words",
                    ),
                ),
            ],
            options={
                "verbose_name": "synonyms",
                "verbose_name_plural": "synonyms",
                "ordering": ["words", "pk"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.CharField(max_length=255)),
                ("vector", models.BinaryField()),
                (
                    "product",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="sales.product",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="PriceSpan",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("price", shop.core.fields.MoneyField()),
                ("starts", models.DateTimeField(null=True)),
                ("ends", models.DateTimeField(null=True)),
                ("keys", models.TextField()),
                ("reduced", models.BooleanField()),
                (
                    "product",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="sales.product",
                    ),
                ),
                (
                    "variant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="sales.variant",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "indexes": [
                    models.Index(fields=["price", "product"], name="span_by_price"),
                    models.Index(fields=["product", "price"], name="span_by_product"),
                    models.Index(
                        condition=models.Q(("reduced", True)),
                        fields=["product", "ends"],
                        name="span_reduced",
                    ),
                ],
            },
        ),
        migrations.RunPython(add_full_text, drop_full_text),
    ]
