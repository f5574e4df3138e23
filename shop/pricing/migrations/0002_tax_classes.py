from django.db import migrations

import shop.sales.models.taxes

STARTING = ["standard", "exempt", "reduced-rate", "zero-rate"]


def list_the_classes(apps, schema_editor):
    """List every class in use. Spellings that differ only in letter case become one class."""
    TaxClass = apps.get_model("sales", "TaxClass")
    rates = apps.get_model("pricing", "TaxRate").objects
    products = apps.get_model("sales", "Product").objects
    lines = apps.get_model("orders", "OrderLine").objects

    def spellings(rows):
        return list(rows.order_by("-tax_class").values_list("tax_class", flat=True).distinct())

    names = {"": "standard", "standard": "standard", "exempt": "exempt"}
    apart = []
    for spelling in dict.fromkeys(spellings(rates) + spellings(products)):
        name = names.setdefault(spelling.lower(), spelling)
        if name == spelling:
            continue
        own = list(rates.filter(tax_class=spelling))
        others = {(r.country, r.region): r.percent for r in rates.filter(tax_class=name)}
        if any(others.get((r.country, r.region), r.percent) != r.percent for r in own):
            # Two rates for one place: only the owner knows which of them is meant.
            apart.append(spelling)
            continue
        for rate in own:
            if (rate.country, rate.region) in others:
                rate.delete()
        if own:
            # An order that moves to another place looks its lines' rates up by class.
            lines.filter(tax_class=spelling).update(tax_class=name)
        rates.filter(tax_class=spelling).update(tax_class=name)
        products.filter(tax_class=spelling).update(tax_class=name)

    offered = [name for name in STARTING if not {name, name.removesuffix("-rate")} & names.keys()]
    TaxClass.objects.bulk_create(
        TaxClass(name=name) for name in dict.fromkeys([*names.values(), *apart, *offered])
    )


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0001_initial"),
        ("pricing", "0001_initial"),
        ("sales", "0003_tax_classes"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    model_name="taxrate",
                    name="tax_class",
                    field=shop.sales.models.taxes.TaxClassField(default="standard"),
                )
            ]
        ),
        migrations.RunPython(list_the_classes, migrations.RunPython.noop),
    ]
