"""Link stored credit notes to their invoices, and read each document's buyer into columns.

Nothing that a document shows is changed: a credit note goes on citing every earlier invoice.
"""

from itertools import groupby

from django.conf import settings
from django.db import migrations
from django_countries import countries

from shop.pricing.regions import region_code

BATCH = 500


def link(apps, schema_editor):
    Document = apps.get_model("orders", "Document")
    orders = list(Document.objects.order_by("order").values_list("order", flat=True).distinct())
    for start in range(0, len(orders), BATCH):
        found = Document.objects.filter(order__in=orders[start : start + BATCH])
        found = found.select_related("order").prefetch_related("lines").order_by("order", "pk")
        for _order, documents in groupby(found, lambda each: each.order_id):
            _link(documents)
        Document.objects.bulk_update(found, ["corrects", "refers_to", "billed_to"], BATCH)


def _link(documents):
    invoice_of, numbers = {}, []
    for document in documents:
        document.billed_to = _billed_to(document)
        parts = [row.part for row in document.lines.all()]
        if document.kind == "invoice":
            invoice_of |= dict.fromkeys(parts, document)
            numbers.append(f"INV-{document.sequence:06}")
            continue
        document.refers_to = " ".join(numbers)
        invoice, *others = {invoice_of[part] for part in parts}
        if not others and _parties(invoice) == _parties(document):
            document.corrects = invoice


def _parties(document):
    return document.seller, document.seller_tax_number, document.buyer


def _billed_to(document):
    """From the printed address, since the order's own may have been changed or erased."""
    order = document.order
    lines = document.buyer.split("\n")
    # One issued after the account was erased has no name or town.
    town, country, email = ["", *lines][-3:]
    name = lines[0] if len(lines) > 3 else ""
    country = countries.by_name(country, language=settings.LANGUAGE_CODE) or str(order.country)
    region, postcode = order.region, order.postcode
    if town != " ".join(filter(None, [order.city, region, postcode])):
        region, postcode = _split(town, country)
    return {
        "name": name,
        "email": email,
        "country": country,
        "region": region,
        "postcode": postcode,
    }


def _split(town, country):
    """The region and the postcode in a line such as "San Jose CA 95112"."""
    words = town.split()
    end = next((at for at in range(1, len(words)) if any(map(str.isdigit, words[at]))), len(words))
    tails = (" ".join(words[at:end]) for at in range(1, end))
    return next((each for each in tails if region_code(country, each)), ""), " ".join(words[end:])


class Migration(migrations.Migration):
    dependencies = [("orders", "0004_unpaid_differences")]

    operations = [migrations.RunPython(link, migrations.RunPython.noop)]
