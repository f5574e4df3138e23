from hashlib import sha256

import django.db.models.deletion
import django.utils.timezone
import django_countries.fields
from django.conf import settings
from django.db import migrations, models


def carry_over(apps, schema_editor):
    """Only the standard class said whether shipping is taxed. The others take its answer."""
    rates = list(apps.get_model("pricing", "TaxRate").objects.all())
    said = {(str(r.country), r.region): r.on_shipping for r in rates if r.tax_class == "standard"}
    for rate in rates:
        country = str(rate.country)
        wider = said.get((country, ""), rate.on_shipping)
        rate.on_shipping = said.get((country, rate.region), wider)
        scope = f"{rate.tax_class}|1|{country}|{rate.region}|"
        rate.identity = sha256(scope.encode()).hexdigest()[:32]
        rate.save()


def grant(apps, schema_editor):
    """To the roles that keep the tax rates, and may see customers."""
    roles = apps.get_model("auth", "Group").objects.filter(permissions__codename="add_taxrate")
    for role in roles.filter(permissions__codename="view_user"):
        # Django makes new permissions only after the last migration.
        kinds = apps.get_model("contenttypes", "ContentType").objects
        kind, _made = kinds.get_or_create(app_label="pricing", model="taxexemption")
        for verb in ("view", "add", "change", "delete"):
            permission, _made = apps.get_model("auth", "Permission").objects.get_or_create(
                content_type=kind,
                codename=f"{verb}_taxexemption",
                defaults={"name": f"Can {verb} tax exemption"},
            )
            role.permissions.add(permission)


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("pricing", "0002_tax_classes"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="TaxExemption",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "vat_number",
                    models.CharField(
                        blank=True,
                        help_text="Accepts it for reverse charge. Empty: the customer is exempt from tax.",
                        max_length=30,
                        verbose_name="VAT number",
                    ),
                ),
                (
                    "country",
                    django_countries.fields.CountryField(
                        blank=True,
                        help_text="Where they are exempt. Empty: everywhere.",
                        max_length=2,
                    ),
                ),
                (
                    "region",
                    models.CharField(
                        blank=True,
                        help_text="Its name or ISO code. Empty: the whole country.",
                        max_length=100,
                    ),
                ),
                (
                    "evidence",
                    models.CharField(
                        blank=True,
                        help_text="Such as the number of a certificate or a check.",
                        max_length=200,
                    ),
                ),
                (
                    "created",
                    models.DateTimeField(default=django.utils.timezone.now, editable=False),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.AlterModelOptions(
            name="taxrate",
            options={"ordering": ["country", "region", "key", "pk"]},
        ),
        migrations.RemoveConstraint(
            model_name="taxrate",
            name="one_tax_rate",
        ),
        migrations.AddField(
            model_name="taxrate",
            name="cities",
            field=models.TextField(
                blank=True, help_text="With ; between them. Empty: all of them."
            ),
        ),
        migrations.AddField(
            model_name="taxrate",
            name="compound",
            field=models.BooleanField(default=False, help_text="Charged on the other taxes too."),
        ),
        migrations.AddField(
            model_name="taxrate",
            name="identity",
            field=models.CharField(default="", editable=False, max_length=32),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="taxrate",
            name="key",
            field=models.CharField(default="", editable=False, max_length=20),
        ),
        migrations.AddField(
            model_name="taxrate",
            name="name",
            field=models.CharField(
                blank=True, help_text="Shown on orders and invoices, such as “VAT”.", max_length=100
            ),
        ),
        migrations.AddField(
            model_name="taxrate",
            name="postcodes",
            field=models.TextField(
                blank=True, help_text="Such as 90210; 90001...90099; 902*. Empty: all of them."
            ),
        ),
        migrations.AddField(
            model_name="taxrate",
            name="priority",
            field=models.PositiveSmallIntegerField(
                default=1,
                help_text="Rates of different priorities add up. Of one, the most local is charged.",
            ),
        ),
        migrations.AlterField(
            model_name="taxrate",
            name="country",
            field=django_countries.fields.CountryField(
                blank=True, help_text="Empty: every country.", max_length=2
            ),
        ),
        migrations.AlterField(
            model_name="taxrate",
            name="on_shipping",
            field=models.BooleanField(
                default=True, help_text="Charged on these goods' share of the shipping too."
            ),
        ),
        migrations.RunPython(carry_over, migrations.RunPython.noop),
        migrations.AlterField(
            model_name="taxrate",
            name="identity",
            field=models.CharField(editable=False, max_length=32, unique=True),
        ),
        migrations.AddIndex(
            model_name="taxrate",
            index=models.Index(fields=["country", "region", "key"], name="tax_rate_by_place"),
        ),
        migrations.AddField(
            model_name="taxexemption",
            name="customer",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="tax_exemptions",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddConstraint(
            model_name="taxexemption",
            constraint=models.UniqueConstraint(
                fields=("customer", "vat_number", "country", "region"), name="exempt_once"
            ),
        ),
        migrations.RunPython(grant, migrations.RunPython.noop),
    ]
