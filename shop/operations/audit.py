"""Checks that the books add up. Each compares records that were written apart from each other."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db import connection
from django.db.models import BigIntegerField, Count, Exists, F, Max, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Cast, Coalesce
from django.forms import model_to_dict

from shop.coupons.models import Coupon, Use
from shop.deposits import services as deposits
from shop.deposits.models import Deposit, Entry
from shop.giftcards.models import GiftCard, Move
from shop.orders import daily_totals, funds, papers
from shop.orders.models import Document, DocumentLine, Event, Order, OrderLine, Parcel, ParcelLine
from shop.payments.gateways import Kind
from shop.payments.models import Payment, Refund, Status
from shop.payments.refunds import STANDING
from shop.pricing.tax import parts
from shop.refunds.models import Return, ReturnItem
from shop.sales.models import StockMove, Variant

Sums = Counter[Any]
CLOSED = (Order.Status.CANCELLED, Order.Status.EXPIRED)


def faults() -> list[str]:
    checks: list[Callable[[], Iterator[str]]] = [
        _money,
        _deposits,
        _gift_cards,
        _totals,
        _credit_notes,
        _taxes,
        _fees,
        _amendments,
        _cash,
        _days,
        _units,
        _parcels,
        _coupons,
    ]
    with _snapshot():
        return [fault for check in checks for fault in check()]


def _money() -> Iterator[str]:
    """Money in equals money held plus money returned."""
    paid = Payment.objects.filter(status=Status.SUCCEEDED)
    back = Refund.objects.filter(status__in=STANDING)
    paid_in = _sums(paid.filter(purpose=funds.PURPOSE), "subject", "amount")
    paid_in.subtract(
        _sums(back.filter(payment__purpose=funds.PURPOSE), "payment__subject", "amount")
    )
    yield from _agree("Order {}: held", _sums(Order.objects.all(), "pk", "held"), paid_in)
    amounts = _sums(paid, "pk", "amount")
    for pk, refunded in _sums(back, "payment", "amount").items():
        if refunded > amounts[pk]:
            yield f"Payment {pk}: {refunded} was refunded of {amounts[pk]}."


def _deposits() -> Iterator[str]:
    entries = Entry.objects.all()
    balances = _sums(Deposit.objects.all(), "pk", "balance")
    yield from _agree("Deposit {}: balance", balances, _sums(entries, "deposit", "amount"))
    paid = Payment.objects.filter(status=Status.SUCCEEDED)
    caused = _sums(paid.filter(purpose=deposits.TOP_UP), "customer", "amount")
    caused.subtract(_sums(paid.filter(gateway=Kind.DEPOSIT), "customer", "amount"))
    caused.update(_sums(Refund.objects.filter(gateway=Kind.DEPOSIT), "payment__customer", "amount"))
    caused.subtract(
        _sums(Move.objects.exclude(deposit_entry=None), "deposit_entry__deposit", "amount")
    )
    posted = _sums(entries.exclude(kind=Entry.Kind.ADJUSTMENT), "deposit", "amount")
    yield from _agree("Deposit {}: payments and refunds", posted, caused)


def _gift_cards() -> Iterator[str]:
    """Each holds what it was given, less what it paid. A bought one was given what is invoiced."""
    cards, moves = GiftCard.objects.all(), Move.objects.all()
    balances = _sums(cards, "pk", "balance")
    yield from _agree("Gift card {}: balance", balances, _sums(moves, "card", "amount"))
    given = moves.filter(kind__in=(Move.Kind.SOLD, Move.Kind.ISSUED, Move.Kind.TAKEN_BACK))
    values = _sums(cards, "pk", F("value") + F("lost"))
    yield from _agree("Gift card {}: value", values, _sums(given, "card", "amount"))

    paid = Payment.objects.filter(gateway=Kind.GIFT_CARD, status=Status.SUCCEEDED)
    caused = _sums(paid.annotate(card=Cast("reference", BigIntegerField())), "card", -F("amount"))
    back = Refund.objects.filter(payment__in=paid, status__in=STANDING)
    back = back.annotate(card=Cast("payment__reference", BigIntegerField()))
    caused.update(_sums(back, "card", "amount"))
    caused.subtract(_sums(moves, "card", "deposit_entry__amount"))
    posted = _sums(moves.exclude(pk__in=given.values("pk")), "card", "amount")
    yield from _agree("Gift card {}: payments, refunds and deposits", posted, caused)

    # A card's value goes up only once the order has nothing due.
    owing = Order.objects.filter(total__gt=F("credited") + F("held")).values("pk")
    rows = DocumentLine.objects.filter(gift_card=True).exclude(document__order__in=owing)
    sold = _sums(cards.exclude(order=None).exclude(order__in=owing), "line", "value")
    yield from _agree("Line {}: value of its gift cards", sold, _sums(rows, "part", "total"))


def _totals() -> Iterator[str]:
    orders = Order.objects.all()
    goods = _sums(orders, "pk", F("total") - F("shipping_total"))
    lines = _sums(OrderLine.objects.all(), "order", F("total") - F("trade_in"))
    yield from _agree("Order {}: total", goods, lines)
    owed = _sums(orders.exclude(status=Order.Status.UNPAID), "pk", F("total") - F("credited"))
    invoiced = _sums(DocumentLine.objects.all(), "document__order", "total")
    yield from _agree("Order {}: amount invoiced", invoiced, owed)
    numbers = Document.objects.order_by().values_list("kind").annotate(Count("pk"), Max("sequence"))
    for kind, count, last in numbers:
        if count != last:
            yield f"The numbers of each {kind} have a gap: {count} were issued, up to {last}."


def _credit_notes() -> Iterator[str]:
    """Each names its invoice's parties, and together they credit only what it has, at its rates."""
    notes = Document.objects.exclude(corrects=None)
    same = {
        name: F(f"corrects__{name}") for name in ("order", *Document.PARTIES, *Document.TAX_TERMS)
    }
    for note in notes.exclude(**same):
        yield f"{note} does not name the order, buyer and seller of its invoice."
    rows = DocumentLine.objects.filter(
        Q(document__kind=Document.Kind.INVOICE) | Q(document__corrects__isnull=False)
    )
    left = (
        rows.order_by()
        .values("part", "tax_rate", invoice=Coalesce("document__corrects", "document"))
        .annotate(units=Sum("quantity"), taxes=Sum("tax"), nets=Sum(F("total") - F("tax")))
    )
    overdrawn = {
        row["invoice"] for row in left.filter(Q(units__lt=0) | Q(taxes__lt=0) | Q(nets__lt=0))
    }
    for invoice in Document.objects.filter(pk__in=overdrawn):
        yield f"{invoice} is credited with more than it invoiced, or at another tax rate."


def _taxes() -> Iterator[str]:
    """The named parts add up to their row, and no more is credited of one than was invoiced."""
    for model in (Order, OrderLine, DocumentLine):
        rows = model._default_manager.order_by().values_list("pk", "taxes", "total", "tax")
        for pk, taxes, total, tax in rows.iterator():
            sums = sum(each.net for each in taxes), sum(each.tax for each in taxes)
            if taxes and sums != (total - tax, tax):
                name = str(model._meta.verbose_name).capitalize()
                yield f"{name} {pk}: its taxes do not add up to its tax and its total."
    credited = Document.objects.filter(credit_notes__isnull=False).values("pk")
    lines = DocumentLine.objects.annotate(invoice=Coalesce("document__corrects", "document"))
    charges = lines.filter(invoice__in=credited).order_by("invoice")
    columns = "invoice", "taxes", "tax_rate", "total", "tax"
    for pk, its in groupby(charges.values_list(*columns).iterator(), itemgetter(0)):
        left = parts.levies(each for row in its for each in parts.stored(*row[1:]))
        for levy in (each for each in left if each.amount < 0):
            yield f"{Document.objects.get(pk=pk)} is credited with more {levy.label} than it has."
    for document in Document.objects.exclude(tax_relief="").exclude(tax=0):
        yield f"{document} says that no tax is charged, and charges some."
    documents = Document.objects.all()
    on_lines = _sums(DocumentLine.objects.all(), "document", "tax")
    yield from _agree("Document {}: tax", _sums(documents, "pk", "tax"), on_lines)


def _fees() -> Iterator[str]:
    """Each is invoiced for as long as it stands, since no parcel or stock would show a slip."""
    fees = OrderLine.objects.exclude(fee="").exclude(order__status=Order.Status.UNPAID)
    invoiced = _sums(DocumentLine.objects.filter(part__in=fees.values("pk")), "part", "quantity")
    standing = _sums(fees, "pk", F("quantity") - F("cancelled"))
    yield from _agree("Line {}: units of the fee invoiced", invoiced, standing)


def _amendments() -> Iterator[str]:
    """However an order's items were edited, its invoices have the units that are to ship."""
    waiting = Order.objects.filter(status__in=(Order.Status.CONFIRMED, Order.Status.PREPARING))
    rows = DocumentLine.objects.filter(document__order__in=waiting).exclude(product=None)
    goods = OrderLine.objects.filter(order__in=waiting, fee="")
    to_ship = _sums(goods, "pk", F("quantity") - F("cancelled"))
    yield from _agree("Line {}: units invoiced", _sums(rows, "part", "quantity"), to_ship)
    for order in Order.objects.filter(status=Order.Status.UNPAID, expires=None):
        yield f"{order} is unpaid and never expires, so it would hold its stock for ever."


def _cash() -> Iterator[str]:
    """A parcel that left unpaid is awaited as cash, and no other is."""
    orders = Order.objects.annotate(sent=Exists(Parcel.objects.filter(order=OuterRef("pk"))))
    stray = Q(on_delivery=False) | Q(sent=False) | Q(status__in=CLOSED)
    for order in orders.filter(stray, cash_awaited__gt=0):
        yield f"{order} awaits cash, and has no parcel that is out unpaid."
    for order in orders.filter(on_delivery=True).filter(
        ~Q(expires=None) | Q(status=Order.Status.UNPAID)
    ):
        yield f"{order} is to be paid on delivery, and can expire."
    owing = orders.filter(on_delivery=True, sent=True, total__gt=F("credited") + F("held"))
    # An exchange's replacement can cost more than an order that had nothing left to pay.
    for order in owing.filter(cash_awaited=0).exclude(lines__replaces__isnull=False):
        yield f"{order} has shipped unpaid, and no cash is awaited for it."


def _days() -> Iterator[str]:
    for kept in daily_totals.kept():
        sums = (
            model_to_dict(each, exclude=["id"]) for each in (kept, daily_totals.add_up(kept.day))
        )
        if next(sums) != next(sums):
            yield f"{kept.day}: the reports' sums are not those of the day's documents and refunds."


def _units() -> Iterator[str]:
    moves, lines = StockMove.objects.all(), OrderLine.objects.all()
    counted = _sums(moves.exclude(reason=StockMove.Reason.UNTRACKED), "variant", "change")
    yield from _agree("Variant {}: stock", _sums(Variant.objects.all(), "pk", "stock"), counted)

    coming_back = ReturnItem.objects.filter(request__status__in=Return.OPEN)
    unsettled = F("quantity") - F("settled")
    out = _sums(lines.filter(fee=""), ("order", "variant"), F("quantity") - F("restocked"))
    exchanged = coming_back.exclude(replacement=None)
    out.update(_sums(exchanged, ("request__order", "replacement"), unsettled))
    taken = _sums(moves.exclude(order=None), ("order", "variant"), -F("change"))
    yield from _agree("Order and variant {}: units out of stock", taken, out)

    in_parcels = _sums(ParcelLine.objects.all(), "line", "quantity")
    yield from _agree("Line {}: units shipped", _sums(lines, "pk", "shipped"), in_parcels)
    requested = _sums(coming_back, "line", unsettled)
    yield from _agree("Line {}: units coming back", _sums(lines, "pk", "returning"), requested)


def _parcels() -> Iterator[str]:
    arrived = Q(status=Parcel.Status.DELIVERED)
    undated = arrived & Q(delivered=None)
    early = ~arrived & (Q(delivered__isnull=False) | Q(is_assumed=True))
    for pk in Parcel.objects.filter(undated | early).values_list("pk", flat=True):
        yield f"Parcel {pk}: its status and its time of delivery disagree."
    packed = Order.objects.filter(~Q(papers={}) | Q(needs_repacking=True))
    for order in packed.prefetch_related("lines"):
        marked = order.needs_repacking
        papers.review(order, list(order.lines.all()))
        if marked != order.needs_repacking:
            yield f"{order} is wrongly marked, as to whether it has changed since packing."
    for event in Event.objects.filter(is_note=True, staff_only=False):
        yield f"Order {event.order_id}: its customer can read a staff note."


def _coupons() -> Iterator[str]:
    for coupon in Coupon.objects.annotate(used=Count("uses")).filter(used__gt=F("total_limit")):
        yield f"Coupon {coupon}: {coupon.used} uses, with a limit of {coupon.total_limit}."
    for buyer, unknown in (("user", None), ("email", "")):
        uses = Use.objects.filter(~Q(**{buyer: unknown})).values_list("coupon__code", buyer)
        for code, who, used in uses.annotate(n=Count("pk")).filter(
            n__gt=F("coupon__customer_limit")
        ):
            yield f"Coupon {code}: {used} uses by {who}, which is over the limit."
    live = Order.objects.exclude(status__in=CLOSED).exclude(offers=[]).values_list("pk", "offers")
    sold_with = Counter({pk: len(offers) for pk, offers in live.iterator()})
    held = Counter(Use.objects.values_list("order", flat=True).iterator())
    yield from _agree("Order {}: coupons held", held, sold_with)


def _sums(rows: QuerySet[Any], by: str | tuple[str, ...], amount: Any) -> Sums:
    columns = (by,) if isinstance(by, str) else by
    groups = rows.order_by().values_list(*columns).annotate(sum=Sum(amount))
    return Counter(
        {(row[0] if isinstance(by, str) else row[:-1]): row[-1] or 0 for row in groups.iterator()}
    )


def _agree(what: str, found: Sums, expected: Sums) -> Iterator[str]:
    for key in sorted(found.keys() | expected.keys()):
        if found[key] != expected[key]:
            yield f"{what.format(key)} is {found[key]}, and should be {expected[key]}."


@contextmanager
def _snapshot() -> Iterator[None]:
    """Read the database as of one moment, without holding up its writers."""
    if connection.in_atomic_block:
        yield
        return
    # `transaction.atomic` would take SQLite's write lock.
    begin = "BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ"
    with connection.cursor() as cursor:
        cursor.execute(begin)
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
