"""Invoices and credit notes. An order's documents add up to what is owed on it.

A credit note corrects one invoice, and takes its parties, prices and rates from that invoice.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from django.db.models import F, Subquery
from django.utils.translation import gettext as _

from shop.core import money
from shop.core.errors import ShopError
from shop.core.money import Money
from shop.orders.changes import Units
from shop.orders.models import Document, DocumentLine, Numbering, Order, OrderLine
from shop.payments import cash, charges, refunds
from shop.payments.models import Payment
from shop.payments.sources import Source
from shop.pricing.tax import parts

DELIVERY = DocumentLine.DELIVERY
#: By part of an order: its row on its latest invoice, less what has been credited of it.
Left = dict[int, DocumentLine]


def invoice(order: Order, lines: Iterable[OrderLine], paid: Iterable[Payment]) -> None:
    """An order's first invoice, once these payments cover all that is not paid on delivery."""
    _invoice(order, [*map(_goods, lines), *_delivery(order)], _names(order, paid))


def invoice_added(order: Order, lines: Iterable[OrderLine], payer: Source | None) -> None:
    """`payer` will pay anything still due."""
    _invoice(order, [*map(_goods, lines)], _paid_by(order, payer))


def reissue(
    order: Order, lines: Iterable[OrderLine], *, free: Money = 0, payer: Source | None = None
) -> None:
    """Replace the invoice by one for what is owed at the order's new prices.

    What has been refunded comes off its rows. `free` is how much of that was for the delivery.
    """
    rows = [*(_goods(line) for line in lines if line.standing), *_delivery(order)]
    worth = {row.part: row.total - (free if row.part == DELIVERY else 0) for row in rows}
    # What was held back is the price of what lost its discount.
    products = order.deal_products
    kept = {row.part: row.total or 1 for row in rows if row.product_id in products}
    for part, more in zip(kept, money.share(order.held_back, [*kept.values()]), strict=True):
        worth[part] += more
    off = _spread(sum(worth.values()) - order.owed, worth, _gift_cards(rows))
    rows = [_part_of(order, row, row.quantity, worth[row.part] - off[row.part]) for row in rows]
    _replace(order, _left(order), rows, payer)


def reinstate(order: Order, lines: Collection[OrderLine], amount: Money) -> None:
    """Invoice again an amount that was credited, as far as what the customer kept is worth it."""
    kept = {line: line.worth(line.standing) for line in lines}
    has_goods = any(worth for line, worth in kept.items() if not line.fee)
    whole = sum(kept.values()) + order.held_back + order.shipping_total
    room = whole - order.owed if has_goods else 0
    if (amount := min(amount, room, order.credited - order.waived)) > 0:
        order.credited -= amount
        reissue(order, lines)


def correct_buyer(order: Order, lines: Iterable[OrderLine]) -> bool:
    """Replace an invoice that names someone other than the order does. Says whether one did."""
    left = _left(order)
    now = _buyer(order)
    named = ("buyer", "buyer_tax_number", "country", "region")
    if all(getattr(row.document, name) == now[name] for row in left.values() for name in named):
        return False
    rows = []
    for row, was in _met([*map(_goods, lines), *_delivery(order)], left):
        row.taxes = was.portions
        rows.append(_part_of(order, row, was.quantity, was.total, was.tax))
    _replace(order, left, rows)
    return True


def reverse(order: Order, reason: str) -> None:
    """Credit all that is still invoiced."""
    _reverse(order, _left(order), reason)


def delivery_left(order: Order) -> Money:
    """What is invoiced for the delivery, and not credited."""
    return row.total if (row := _left(order).get(DELIVERY)) else 0


def credit(
    order: Order,
    reason: str,
    units: Units,
    *,
    delivery: Money = 0,
    goodwill: Money = 0,
    goodwill_for: OrderLine | None = None,
    unshipped: Collection[OrderLine] = (),
    held_back: Money = 0,
) -> Money:
    """Credit what some units are worth, some of the delivery, and any further amount.

    Goodwill for a line lessens what its units are worth. Other goodwill does not, as long as
    anything is left on the order. `unshipped` has the lines none of whose `units` have shipped.
    The units give `held_back` less, which stays on their invoice until a credit has it below zero.
    Call this before counting the units as cancelled or returned, and then save the counts.
    """
    left = _left(order)
    going = {line.pk: _goods(line, count, line in unshipped) for line, count in units.items()}
    wanted = {part: row.total for part, row in going.items()}
    cards = _gift_cards(left.values())
    less = _spread(max(0, held_back), wanted, cards)
    wanted = {part: total - less[part] for part, total in wanted.items()}
    if DELIVERY in left:
        wanted[DELIVERY] = min(delivery, left[DELIVERY].total)
    # What was refunded before lessens what goods give back, and never a gift card's value.
    on_cards = sum(max(0, left[part].total - wanted.get(part, 0)) for part in cards)
    amount = min(sum(wanted.values()) - min(0, held_back), order.owed - on_cards)
    room = order.owed - amount
    if line := goodwill_for:
        room = min(room, line.worth(line.standing) - wanted.get(line.pk, 0))
        wanted[line.pk] = wanted.get(line.pk, 0) + goodwill
    if goodwill > room:
        raise ShopError(
            "over_refund", _("Only %s more is left to refund. Choose less.") % money.display(room)
        )
    amount += goodwill
    if held_back < 0:
        for part, more in _spread(-held_back, _held_on(order, left), cards).items():
            wanted[part] = wanted.get(part, 0) + more
    amounts = _draw(amount, wanted, {part: row.total for part, row in left.items()}, cards)
    rows = [_credit_of(order, row, going.get(part), amounts[part]) for part, row in left.items()]
    _credit_notes(order, left, rows, reason)
    order.credited += amount
    for line, quantity in units.items():
        line.allowance -= line.allowance_on(quantity, unshipped=line in unshipped)
    if goodwill_for:
        goodwill_for.allowance += goodwill
    return amount


def _held_on(order: Order, left: Left) -> dict[int, Money]:
    """What each row has beyond the worth of its units, so that it goes back at that row's tax."""
    lines = (line for line in order.lines.all() if line.pk in left)
    return {line.pk: max(0, left[line.pk].total - line.worth(line.standing)) for line in lines}


def _draw(
    amount: Money, wanted: Mapping[int, Money], left: Mapping[int, Money], cards: set[int]
) -> dict[int, Money]:
    """Take from each part what is wanted of it, and the rest from all that they have left."""
    own = {part: min(wanted.get(part, 0), total) for part, total in left.items()}
    room = {part: left[part] - own[part] for part in left}
    rest = _spread(amount - sum(own.values()), room, cards)
    return {part: own[part] + rest[part] for part in left}


def _spread(amount: Money, parts: Mapping[int, Money], cards: set[int]) -> dict[int, Money]:
    """Share an amount over the goods. The delivery, and then gift cards, take what they cannot."""
    shares: dict[int, Money] = {}
    for turn in (parts.keys() - cards - {DELIVERY}, {DELIVERY}, cards):
        some = {part: total for part, total in parts.items() if part in turn}
        taken = min(amount, sum(some.values()))
        shares.update(zip(some, money.share(taken, list(some.values())), strict=True))
        amount -= taken
    return shares


def _gift_cards(rows: Iterable[DocumentLine]) -> set[int]:
    return {row.part for row in rows if row.gift_card}


def _left(order: Order) -> Left:
    left: Left = {}
    for row in DocumentLine.objects.filter(document__order=order).select_related("document"):
        if row.document.kind == Document.Kind.INVOICE:
            left.pop(row.part, None)  # so that the rows keep this invoice's order
            left[row.part] = row
        else:
            invoiced = left[row.part]
            invoiced.taxes = parts.added([*invoiced.portions, *row.portions])
            invoiced.quantity += row.quantity
            invoiced.tax += row.tax
            invoiced.total += row.total
    return {part: row for part, row in left.items() if row.quantity or row.total}


def _met(rows: list[DocumentLine], left: Left) -> list[tuple[DocumentLine, DocumentLine]]:
    return [(row, left[row.part]) for row in rows if row.part in left]


def _goods(line: OrderLine, units: int | None = None, unshipped: bool = False) -> DocumentLine:
    """The row for a line's next units, or for all that stand, at what they are worth."""
    units = line.standing if units is None else units
    sold = line.share(units)
    row = DocumentLine(
        part=line.pk,
        product_id=line.product_id,
        gift_card=line.gift_card,
        description=str(line),
        unit_price=_price(line.order, line.unit_price, line.quantity, line.portions),
        tax_rate=line.tax_rate,
        tax=sold.tax,
        taxes=() if line.order.tax_relief else sold.taxes,
        total=sold.total,
    )
    return _part_of(line.order, row, units, line.worth(units, unshipped=unshipped))


def _delivery(order: Order) -> list[DocumentLine]:
    row = DocumentLine(
        part=DELIVERY,
        description=order.shipping_name,
        unit_price=_price(order, order.shipping, 1, order.shipping_portions),
        tax_rate=order.shipping_tax_rate,
        tax=order.shipping_tax,
        taxes=() if order.tax_relief else order.shipping_taxes,
        total=order.shipping_total,
    )
    return [_part_of(order, row, 1, row.total)] if order.shipping else []


def _includes_tax(order: Order) -> bool:
    return order.includes_tax and not order.tax_relief


def _price(order: Order, price: Money, units: int, portions: parts.Portions) -> Money:
    """A unit's price, without any tax in it that the buyer was relieved of."""
    if not (order.includes_tax and order.tax_relief):
        return price
    weights = [each.net * (100 + parts.combined(each.taxes)) for each in portions]
    shares = money.share(price * units, [int(each * 10**4) or 1 for each in weights])
    pairs = zip(shares, portions, strict=True)
    return sum(parts.on(share, each.taxes, included=True).net for share, each in pairs) // units


def _part_of(
    order: Order, row: DocumentLine, quantity: int, total: Money, tax: Money | None = None
) -> DocumentLine:
    """A row like this one, for these units and this amount. By default its tax is in proportion."""
    if tax is None:
        tax = _tax_in(total, row)
    unit_price = row.unit_price if quantity else None
    includes_tax = row.document.includes_tax if row.document_id else _includes_tax(order)
    charged = total if includes_tax else total - tax
    return DocumentLine(
        part=row.part,
        product_id=row.product_id,
        gift_card=row.gift_card,
        description=row.description,
        quantity=quantity,
        unit_price=unit_price,
        discount=max(0, (unit_price or 0) * quantity - charged),
        tax_rate=row.tax_rate,
        tax=tax,
        taxes=parts.fit(row.portions, total - tax, tax),
        total=total,
    )


def _tax_in(amount: Money, row: DocumentLine) -> Money:
    return money.portion(row.tax, amount, row.total) if row.total else 0


def _credit_of(
    order: Order, left: DocumentLine, units: DocumentLine | None, amount: Money
) -> DocumentLine:
    """Units take their own tax with them, as far as that leaves a row that can be credited."""
    tax = _tax_in(amount, units if units and amount <= units.total else left)
    tax = min(max(tax, amount - left.net), left.tax)
    row = _part_of(order, left, units.quantity if units else 0, amount, tax)
    if units and amount > units.total:
        row.unit_price, row.discount = None, 0
    return row


def _reverse(order: Order, left: Left, reason: str) -> None:
    rows = [_part_of(order, row, row.quantity, row.total) for row in left.values()]
    _credit_notes(order, left, rows, reason)


def _replace(
    order: Order, left: Left, rows: list[DocumentLine], payer: Source | None = None
) -> None:
    _reverse(order, left, _("Replaced by a new invoice"))
    replaced = sorted({row.document.number for row in left.values()})
    _invoice(order, rows, _paid_by(order, payer), refers_to=" ".join(replaced))


def _credit_notes(order: Order, left: Left, rows: list[DocumentLine], reason: str) -> None:
    """One for each invoice that these rows are on."""
    by_invoice: dict[Document, list[DocumentLine]] = defaultdict(list)
    for row, invoiced in _met(rows, left):
        for name in ("quantity", "discount", "tax", "total"):
            setattr(row, name, -getattr(row, name))
        row.taxes = parts.negated(row.taxes)
        by_invoice[invoiced.document].append(row)
    for original, its_rows in by_invoice.items():
        _issue(
            order,
            Document.Kind.CREDIT_NOTE,
            its_rows,
            corrects=original,
            refers_to=original.number,
            reason=reason,
            **{name: getattr(original, name) for name in (*Document.PARTIES, *Document.TAX_TERMS)},
        )


def _paid_by(order: Order, payer: Source | None) -> str:
    paid = [payment for payment, _held in refunds.holdings(charges.of(Order.PURPOSE, order.pk))]
    return _names(
        order, [*paid, payer] if payer and order.due > 0 and not order.on_delivery else paid
    )


def _names(order: Order, ways: Iterable[Payment | Source]) -> str:
    later = [cash.label(is_pickup=bool(order.pickup))] if order.on_delivery else []
    return ", ".join(dict.fromkeys([*(way.label for way in ways), *later]))


def _invoice(order: Order, rows: list[DocumentLine], paid_by: str, refers_to: str = "") -> None:
    shop = order.shop
    _issue(
        order,
        Document.Kind.INVOICE,
        rows,
        refers_to=refers_to,
        seller="\n".join(filter(None, [shop.legal_name or shop.name, shop.address, shop.email])),
        seller_tax_number=shop.tax_number,
        tax_relief=order.tax_relief,
        includes_tax=_includes_tax(order),
        paid_by=paid_by,
        **_buyer(order),
    )


def _buyer(order: Order) -> dict[str, Any]:
    payer = order.billed_to
    details = payer.postal() | {"email": order.email}
    return {
        "buyer": "\n".join([*payer.postal_lines(), order.email]),
        "buyer_tax_number": payer.vat_number,
        "billed_to": {name: details[name] for name in Document.BILLED_TO},
        "country": order.taxed_at.country,
        "region": order.taxed_at.region,
    }


def _issue(order: Order, kind: Document.Kind, rows: list[DocumentLine], **heading: Any) -> None:
    if not (rows := [row for row in rows if row.quantity or row.total]):
        return
    # The update holds the row until the commit, so a number that is rolled back is given again.
    step = {kind.value: F(kind.value) + 1}
    if not Numbering.objects.update(**step):
        Numbering.objects.get_or_create(pk=1)
        Numbering.objects.update(**step)
    document = order.documents.create(
        kind=kind,
        sequence=Subquery(Numbering.objects.values(kind.value)),
        tax=sum(row.tax for row in rows),
        total=sum(row.total for row in rows),
        **heading,
    )
    for row in rows:
        row.document = document
    DocumentLine.objects.bulk_create(rows)
