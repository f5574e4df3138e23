"""Orders and their invoices as tables for an accountant."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from django.conf import settings
from django.db.models import QuerySet, Sum

from shop.core import spreadsheets
from shop.core.money import to_decimal
from shop.core.spreadsheets import Cell, Table, grouped
from shop.orders import funds
from shop.orders.models import Document, DocumentLine, Order, OrderLine
from shop.orders.models.orders import named_savings
from shop.orders.reports import Tax
from shop.payments import refunds
from shop.payments.models import Payment, Refund, Status
from shop.pricing.tax import parts

_BUYER = Document.BILLED_TO
_AS_PLACED = ["subtotal", "discount", "shipping", "tax", "total", "credited"]


def orders(chosen: QuerySet[Order]) -> Table:
    """A row for each order: as it was priced, as it is invoiced now, and as it was paid."""
    yield [
        *("order", "placed", "status", *_BUYER, "currency", "prices_include_tax", *_AS_PLACED),
        *("invoiced_net", "invoiced_tax", "invoiced_total", "paid", "refunded", "due"),
        *("invoices", "credit_notes", "paid_by", "payment_references", "coupons", "outcome"),
        *("refund_pending", "fees", "gift_cards"),
    ]
    for ids in spreadsheets.id_batches(chosen):
        yield from _orders(ids)


def documents(chosen: QuerySet[Document]) -> Table:
    """A row for each invoice or credit note and tax rate. Credits are below zero.

    Gift cards have a row of their own, with nothing under `net`.
    """
    yield [
        *("number", "kind", "issued", "order", *_BUYER),
        *("currency", "tax_rate", "net", "tax", "total", "reason", "refers_to"),
        *("tax_names", "tax_country", "tax_region", "tax_relief", "vat_number", "gift_cards"),
    ]
    for ids in spreadsheets.id_batches(chosen):
        lines = DocumentLine.objects.filter(document__in=ids)
        sales, cards = lines.filter(gift_card=False), lines.filter(gift_card=True)
        charges = grouped(sales.values_list("document", "taxes", "tax_rate", "total", "tax"))
        owed = dict(cards.order_by().values_list("document").annotate(Sum("total")))
        for each in Document.objects.filter(pk__in=ids).order_by("pk"):
            buyer = [each.billed_to.get(name, "") for name in _BUYER]
            head: list[Cell] = [each.number, each.kind, each.created, each.order_id, *buyer]
            head.append(settings.SHOP_CURRENCY)
            terms = each.country, each.region, each.tax_relief, each.buyer_tax_number
            portions = (portion for row in charges[each.pk] for portion in parts.stored(*row))
            by_rate = grouped((parts.combined(portion.taxes), portion) for portion in portions)
            for rate, rows in sorted(by_rate.items()):
                own = [portion for (portion,) in rows]
                net, tax = sum(one.net for one in own), sum(one.tax for one in own)
                sums = Decimal(rate).normalize(), *_amounts(net, tax, net + tax)
                names = " + ".join(levy.name for levy in parts.levies(own) if levy.name)
                yield [*head, *sums, each.reason, each.refers_to, names, *terms, to_decimal(0)]
            if amount := owed.get(each.pk):
                row = None, *_amounts(0, 0, amount), each.reason, each.refers_to, ""
                yield [*head, *row, *terms, to_decimal(amount)]


def taxes(report: Iterable[Tax]) -> Table:
    """The tax report. Where taxes add up, a sale is in the row of each."""
    sums = ("sales", "credited", "net", "tax_charged", "tax_credited", "tax")
    yield ["period", "country", "region", "tax_name", "tax_rate", "tax_relief", "currency", *sums]
    for row in report:
        yield [
            *(row.start, row.country, row.region, row.name),
            *(row.rate.normalize(), row.relief, settings.SHOP_CURRENCY),
            *_amounts(*(getattr(row, name) for name in sums)),
        ]


def _orders(ids: list[int]) -> Iterator[list[Cell]]:
    papers = Document.objects.filter(order__in=ids)
    issued = grouped(papers.values_list("order", "kind", "sequence", "tax", "total"))
    taken = Payment.objects.filter(purpose=funds.PURPOSE, subject__in=ids)
    taken_well = taken.filter(status=Status.SUCCEEDED)
    payments = grouped(taken_well.values_list("subject", "amount", "gateway", "reference"))
    sent = Refund.objects.filter(payment__in=taken, status__in=refunds.STANDING)
    given_back = grouped(sent.values_list("payment__subject", "amount", "status"))
    charged = OrderLine.objects.filter(order__in=ids).exclude(fee="")
    fees = grouped(charged.values_list("order", "unit_price", "quantity"))
    cards = DocumentLine.objects.filter(document__order__in=ids, gift_card=True).order_by()
    owed = dict(cards.values_list("document__order").annotate(Sum("total")))
    fields = ["created", "status", *_BUYER, "includes_tax", *_AS_PLACED]
    fields += ["held", "offers", "savings", "outcome"]
    for order in Order.objects.filter(pk__in=ids).order_by("pk").values("pk", *fields):
        pk = order["pk"]
        tax, total = (sum(each[at] for each in issued[pk]) for at in (2, 3))
        paid, refunded = (sum(each[0] for each in rows[pk]) for rows in (payments, given_back))
        pending = sum(amount for amount, status in given_back[pk] if status == Status.PENDING)
        due = order["total"] - order["credited"] - order["held"]
        yield [
            *(order[name] for name in ("pk", "created", "status", *_BUYER)),
            settings.SHOP_CURRENCY,
            "yes" if order["includes_tax"] else "no",
            *_amounts(*(order[name] for name in _AS_PLACED)),
            *_amounts(total - tax - owed.get(pk, 0), tax, total, paid, refunded, due),
            *(
                _listed(_number(kind, sequence) for of, sequence, *_ in issued[pk] if of == kind)
                for kind in Document.Kind.values
            ),
            _listed(gateway for _amount, gateway, _reference in payments[pk]),
            _listed(reference for _amount, _gateway, reference in payments[pk]),
            _listed(
                sorted(name for name, _sum in named_savings(order["offers"], order["savings"]))
            ),
            order["outcome"],
            *_amounts(pending, sum(price * units for price, units in fees[pk]), owed.get(pk, 0)),
        ]


def _number(kind: str, sequence: int) -> str:
    return Document(kind=kind, sequence=sequence).number


def _amounts(*amounts: int) -> Iterator[Decimal]:
    return map(to_decimal, amounts)


def _listed(words: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, words)))
