"""Invoices and credit notes. An order's documents add up to what is owed on it."""

from collections.abc import Iterable, Mapping

from django.db.models import F, Subquery
from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import ShopError
from shop.core.models import Shop
from shop.core.money import Money
from shop.orders.changes import Units
from shop.orders.models import Document, DocumentLine, Numbering, Order, OrderLine

DELIVERY = DocumentLine.DELIVERY


def invoice(order: Order, lines: Iterable[OrderLine], *, delivery: bool = True) -> None:
    rows = [
        DocumentLine(
            part=line.pk,
            product_id=line.product_id,
            description=str(line),
            quantity=line.quantity,
            tax_rate=line.tax_rate,
            tax=line.tax,
            total=line.total,
        )
        for line in lines
    ]
    if delivery and order.shipping_total:
        rows.append(
            DocumentLine(
                part=DELIVERY,
                description=order.shipping_name,
                quantity=1,
                tax_rate=order.shipping_tax_rate,
                tax=order.shipping_tax,
                total=order.shipping_total,
            )
        )
    _issue(order, Document.Kind.INVOICE, rows)


def reverse(order: Order, reason: str) -> None:
    """Credit all that is still invoiced."""
    rows = [_credit_of(left, left.quantity, left.total) for left in _left(order).values()]
    _issue(order, Document.Kind.CREDIT_NOTE, rows, reason)


def credit(
    order: Order, reason: str, units: Units, *, delivery: Money = 0, goodwill: Money = 0
) -> Money:
    """Credit what was paid for some units, some of the delivery, and any further amount.

    A unit gives back its full worth even after goodwill has eaten into its line, as long as
    anything is left on the order. Call this before counting the units as cancelled or returned.
    """
    left = _left(order)
    wanted = {line.pk: line.worth(quantity) for line, quantity in units.items()}
    if DELIVERY in left:
        wanted[DELIVERY] = min(delivery, left[DELIVERY].total)
    amount = min(sum(wanted.values()), order.owed)
    if goodwill > (room := order.owed - amount):
        raise ShopError(
            "over_refund", _("Only %s more is left to refund. Choose less.") % money.display(room)
        )
    amount += goodwill
    amounts = _draw(amount, wanted, {part: row.total for part, row in left.items()})
    quantities = {line.pk: quantity for line, quantity in units.items()}
    rows = [_credit_of(row, quantities.get(part, 0), amounts[part]) for part, row in left.items()]
    _issue(order, Document.Kind.CREDIT_NOTE, rows, reason)
    order.credited += amount
    return amount


def _draw(
    amount: Money, wanted: Mapping[int, Money], left: Mapping[int, Money]
) -> dict[int, Money]:
    """Take from each part what is wanted of it, and the rest from all that they have left."""
    own = {part: min(wanted.get(part, 0), total) for part, total in left.items()}
    rest = money.share(amount - sum(own.values()), [left[part] - own[part] for part in left])
    return {part: own[part] + extra for part, extra in zip(left, rest, strict=True)}


def _left(order: Order) -> dict[int, DocumentLine]:
    """For each part of the order, its latest description and what is invoiced and not credited."""
    left: dict[int, DocumentLine] = {}
    for row in DocumentLine.objects.filter(document__order=order):
        if before := left.get(row.part):
            row.quantity += before.quantity
            row.tax += before.tax
            row.total += before.total
        left[row.part] = row
    return left


def _credit_of(left: DocumentLine, quantity: int, amount: Money) -> DocumentLine:
    return DocumentLine(
        part=left.part,
        product_id=left.product_id,
        description=left.description,
        quantity=-quantity,
        tax_rate=left.tax_rate,
        tax=-money.portion(left.tax, amount, left.total) if amount else 0,
        total=-amount,
    )


def _issue(order: Order, kind: Document.Kind, rows: list[DocumentLine], reason: str = "") -> None:
    if not (rows := [row for row in rows if row.quantity or row.total]):
        return
    shop = Shop.current()
    # The update holds the row until the commit, so a number that is rolled back is given again.
    step = {kind.value: F(kind.value) + 1}
    if not Numbering.objects.update(**step):
        Numbering.objects.get_or_create(pk=1)
        Numbering.objects.update(**step)
    document = order.documents.create(
        kind=kind,
        sequence=Subquery(Numbering.objects.values(kind.value)),
        seller="\n".join(filter(None, [shop.legal_name or shop.name, shop.address, shop.email])),
        seller_tax_number=shop.tax_number,
        buyer="\n".join([*order.postal_lines(), order.email]),
        reason=reason,
        tax=sum(row.tax for row in rows),
        total=sum(row.total for row in rows),
    )
    for row in rows:
        row.document = document
    DocumentLine.objects.bulk_create(rows)
