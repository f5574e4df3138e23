"""Shopify's export of orders: a row for each item, and the order's own cells in the first."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP

from babel.numbers import is_currency
from django.conf import settings
from django.utils.translation import gettext as _

from shop.core import money, numbers
from shop.core.sheets import Row, squash
from shop.imports import cells
from shop.imports.importer import Record
from shop.orders.models import Order, PastOrder
from shop.sales.importing import dates

Status, Payment = Order.Status, PastOrder.Payment

_ADDRESS = {
    "name": "Name",
    "line1": "Address1",
    "street": "Street",
    "line2": "Address2",
    "company": "Company",
    "city": "City",
    "postcode": "Zip",
    "region": "Province",
    "country": "Country",
    "phone": "Phone",
}
COLUMNS = {
    "reference": "Name",
    "id": "Id",
    "email": "Email",
    "payment": "Financial Status",
    "fulfilment": "Fulfillment Status",
    "currency": "Currency",
    "subtotal": "Subtotal",
    "shipping": "Shipping",
    "tax": "Taxes",
    "total": "Total",
    "discount_code": "Discount Code",
    "discount": "Discount Amount",
    "shipping_name": "Shipping Method",
    "created": "Created at",
    "cancelled": "Cancelled at",
    "payment_method": "Payment Method",
    "refunded": "Refunded Amount",
    "outstanding": "Outstanding Balance",
    "note": "Notes",
    "quantity": "Lineitem quantity",
    "item": "Lineitem name",
    "price": "Lineitem price",
    "sku": "Lineitem sku",
    "item_fulfilment": "Lineitem fulfillment status",
} | {
    f"{side}.{key}": f"{side} {header}"
    for side in ("Shipping", "Billing")
    for key, header in _ADDRESS.items()
}
REQUIRED = ["reference", "created", "total", "quantity", "item", "price"]
MAX_QUANTITY = 1_000_000

_PAYMENTS = {squash(value): value for value in Payment.values} | dict.fromkeys(
    ["unpaid", "due", "overdue"], Payment.PENDING.value
)
_FULFILMENTS = {
    "fulfilled": Status.SHIPPED,
    "partial": Status.PARTLY_SHIPPED,
    "partiallyfulfilled": Status.PARTLY_SHIPPED,
    "restocked": Status.CANCELLED,
}
_PAID = (Payment.PAID, Payment.PARTLY_PAID, Payment.PARTLY_REFUNDED, Payment.REFUNDED)


@dataclass
class Notation:
    """How the file writes numbers and dates, which a spreadsheet may have changed."""

    decimal: str | None = None
    dates: "dates.Order | None" = None

    def learn(self, row: Row) -> None:
        self.dates = self.dates or dates.order_of(row["created"])
        for key in ("total", "price", "shipping", "tax"):
            self.decimal = self.decimal or numbers.decimal_mark(row[key])


def number_in(reference: str) -> int | None:
    """1001 for "#1001" or "EU1001-A". None for a marketplace's "113-5550-221"."""
    found = re.fullmatch(r"[^0-9]*([0-9]{1,9})[^0-9]*", reference)
    return int(found[1]) or None if found else None


def order(head: Row, rows: Iterable[Row], notation: Notation) -> Record:
    """The fields of a `PastOrder`. What cannot be read becomes a fault of its row."""
    currency = head["currency"].upper() or settings.SHOP_CURRENCY
    if currency != settings.SHOP_CURRENCY:
        if is_currency(currency):
            head.note("currency", _("It stays in %s, and is not converted.") % currency)
        else:
            head.fault("currency", _('"%s" is not the code of a currency.') % currency[:40])
    if not head["total"]:
        head.fault("total", _("No row of this order has its total. Export the orders again."))

    def amount(row: Row, key: str) -> int:
        return _amount(row, key, currency, notation.decimal)

    lines = [
        {"name": row["item"][:500], "sku": cells.code(row["sku"])[:255], "quantity": quantity}
        | {"unit_price": amount(row, "price")}
        | {"is_shipped": squash(row["item_fulfilment"] or head["fulfilment"]) == "fulfilled"}
        for row in rows
        if (quantity := _quantity(row, notation.decimal))
    ]
    goods = sum(line["unit_price"] * line["quantity"] for line in lines)  # type: ignore[operator]
    shipping, tax, total = (amount(head, key) for key in ("shipping", "tax", "total"))
    # "Subtotal" is after discounts, those on single items too, which "Discount Amount" may lack.
    off_goods = goods - amount(head, "subtotal") if head["subtotal"] else 0
    discount = max(abs(amount(head, "discount")), off_goods)
    if discount >= 10**money.MAX_DIGITS:
        head.fault("subtotal", _("%s is too large an amount.") % discount)
    untaxed = goods - discount + shipping
    payment = _payment(head)
    refunded = abs(amount(head, "refunded")) or (total if payment == Payment.REFUNDED else 0)
    unpaid = amount(head, "outstanding") if payment == Payment.PARTLY_PAID else 0
    texts = ("reference", "payment_method", "shipping_name", "discount_code", "note")
    return {
        **cells.fitted(head, PastOrder, {key: head[key] for key in texts}),
        **_people(head),
        "created": _created(head, notation.dates),
        "status": _status(head, payment),
        "payment": payment,
        "lines": lines,
        "items": "\n".join(f"{line['name']} {line['sku']}" for line in lines),
        "currency": currency,
        "discount": discount,
        "shipping": shipping,
        "tax": tax,
        # The file does not say. Its total does.
        "includes_tax": abs(total - untaxed) < abs(total - untaxed - tax),
        "total": total,
        "refunded": refunded,
        "spent": max(0, total - unpaid - refunded) if payment in _PAID else 0,
    }


def _amount(row: Row, key: str, currency: str, mark: str | None) -> int:
    try:
        exact = numbers.read(row[key] or "0", mark)[0].scaleb(money.precision(currency))
        if abs(exact) >= 10**money.MAX_DIGITS:
            raise ValueError(_("%s is too large an amount.") % row[key][:40])
    except ValueError as error:
        row.fault(key, str(error))
        return 0
    # Shopify gives two decimals to some currencies that have none.
    return int(exact.to_integral_value(ROUND_HALF_UP))


def _quantity(row: Row, mark: str | None) -> int:
    """0 for an item that was taken off the order."""
    if not (row["quantity"] or row["item"]):
        return 0
    try:
        quantity = numbers.read(row["quantity"], mark, whole=True)[0]
        if not 0 <= quantity <= MAX_QUANTITY or quantity % 1:
            raise ValueError(_('"%s" is not a number of items.') % row["quantity"][:40])
    except ValueError as error:
        row.fault("quantity", str(error))
        return 0
    return int(quantity)


def _created(row: Row, order: "dates.Order | None") -> str:
    try:
        return dates.read(row["created"], order).isoformat()
    except ValueError:
        words = _('"%s" is no date, or could be two. Write it as 2030-12-31 18:00.')
        row.fault("created", words % row["created"][:40])
        return ""


def _payment(row: Row) -> str:
    if (payment := _PAYMENTS.get(squash(row["payment"]))) or not row["payment"]:
        return payment or ""
    row.note("payment", _('"%s" is not known, so it is left out.') % row["payment"][:40])
    return ""


def _status(row: Row, payment: str) -> str:
    sent = _FULFILMENTS.get(squash(row["fulfilment"]))
    if row["cancelled"]:
        return Status.CANCELLED
    if sent not in (Status.SHIPPED, Status.CANCELLED) and payment not in (
        *(Payment.REFUNDED, Payment.VOIDED, Payment.EXPIRED),
    ):
        row.note("fulfilment", _("It is still open, and cannot be shipped or paid for here."))
    unsent: dict[str, str] = {
        Payment.VOIDED: Status.CANCELLED,
        Payment.EXPIRED: Status.EXPIRED,
        Payment.PENDING: Status.UNPAID,
    }
    return sent or unsent.get(payment, Status.CONFIRMED)


def _people(row: Row) -> Record:
    if not (email := cells.email(row)):
        row.note("email", _("It has no valid email, so only staff will see it."))
    sent_to, billed_to = _address(row, "Shipping"), _address(row, "Billing")
    if not any(sent_to.values()):
        sent_to = billed_to
    differs = billed_to["line1"] and billed_to != sent_to
    return {**sent_to, "email": email, "billing_address": billed_to if differs else None}


def _address(row: Row, side: str) -> dict[str, str]:
    found = {key: row[f"{side}.{key}"] for key in _ADDRESS}
    street = found.pop("street")
    found |= {key: cells.code(found[key]) for key in ("postcode", "phone")}
    found |= {"line1": found["line1"] or street, "country": cells.country(found["country"])}
    return cells.fitted(row, PastOrder, found)
