"""Take exchanged units out of stored orders' sums, where they were counted as sold and refunded.

What is owed and held stays the same, and so do the documents.
"""

from django.db import migrations

from shop.core.money import portion, share


def restate(apps, schema_editor):
    exchanges = apps.get_model("refunds", "Return").objects.filter(
        kind="exchange", status="received"
    )
    orders = apps.get_model("orders", "Order").objects.filter(pk__in=exchanges.values("order"))
    for order in orders.iterator():
        lines = order.lines.in_bulk()
        requests = exchanges.filter(order=order).in_bulk()
        # Undone newest first, since each one's discount was shared by the savings before it.
        for item, new, gone in reversed(list(_replacements(order, requests))):
            _restate(order, lines[item.line_id], lines[new], gone)
        order.save()
        for line in lines.values():
            line.save()


def _replacements(order, requests):
    """Each exchanged item, the id of its new line, and how many of the old line had gone before.

    An order's last invoices are its exchanges'. Each has a row for each item, and is followed by a
    credit note whose reason ends in the exchange's number.
    """
    documents = list(order.documents.order_by("pk").prefetch_related("lines"))
    invoices = [at for at, each in enumerate(documents) if each.kind == "invoice"][-len(requests) :]
    gone = {}
    for at, document in enumerate(documents):
        rows = sorted(document.lines.all(), key=lambda row: row.pk)
        if at in invoices:
            request, ahead = requests[int(documents[at + 1].reason.split()[-1])], dict(gone)
            for item, row in zip(request.items.order_by("pk"), rows, strict=True):
                yield item, row.part, ahead[item.line_id]
                ahead[item.line_id] += item.quantity
        for row in rows:
            gone[row.part] = 0 if document.kind == "invoice" else gone[row.part] - row.quantity


def _restate(order, old, new, gone):
    units = new.quantity
    subtotal = old.unit_price * units
    total = old.total * (gone + units) // old.quantity - old.total * gone // old.quantity
    # A replacement that was no cheaper took over the old units' discount.
    if new.unit_price >= old.unit_price:
        like, discount = new, new.discount
    else:
        like, discount = old, portion(old.discount, units, old.quantity)
    if order.includes_tax:
        discount, tax = subtotal - total, portion(like.tax, total, like.total or 1)
    else:
        tax = total - subtotal + discount
    new.replaces, new.trade_in = old, total
    old.exchanged += units
    order.subtotal -= subtotal
    order.discount -= discount
    order.tax -= tax
    order.total -= total
    order.credited -= total
    on_goods = [each["code"] for each in order.offers if each["kind"] != "free_shipping"]
    saved = {code: order.savings[code] for code in on_goods if code in order.savings}
    for code, part in zip(saved, share(discount, list(saved.values())), strict=True):
        order.savings[code] -= part


class Migration(migrations.Migration):
    dependencies = [
        ("orders", "0005_link_credit_notes"),
        ("refunds", "0004_paying_out_and_exporting"),
    ]

    operations = [migrations.RunPython(restate, migrations.RunPython.noop)]
