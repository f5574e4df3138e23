"""Made-up people, in files that are laid out as Shopify's are."""

import csv
from io import StringIO

from django.utils import timezone

from shop.orders.models import PastOrder
from tests.shop import factories as make

CUSTOMER_COLUMNS = (
    "Customer ID,First Name,Last Name,Email,Accepts Email Marketing,Default Address Company,"
    "Default Address Address1,Default Address Address2,Default Address City,"
    "Default Address Province Code,Default Address Country Code,Default Address Zip,"
    "Default Address Phone,Phone,Accepts SMS Marketing,Total Spent,Total Orders,Note,"
    "Tax Exempt,Tags"
)
PAT = {
    "Customer ID": "'7001",
    "First Name": "Pat",
    "Last Name": "Núñez",
    "Email": "Pat@Example.com",
    "Accepts Email Marketing": "yes",
    "Default Address Address1": "12 Elm St, Rear",
    "Default Address City": "Boston",
    "Default Address Province Code": "MA",
    "Default Address Country Code": "US",
    "Default Address Zip": "'02134",
    "Phone": "'+16175550100",
    "Tax Exempt": "no",
}


def table(columns, rows):
    text = StringIO()
    writer = csv.DictWriter(text, columns.split(","), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def customers(*changes):
    return table(CUSTOMER_COLUMNS, [PAT | each for each in changes or [{}]])


ORDER_COLUMNS = (
    "Name,Email,Financial Status,Paid at,Fulfillment Status,Fulfilled at,Accepts Marketing,"
    "Currency,Subtotal,Shipping,Taxes,Total,Discount Code,Discount Amount,Shipping Method,"
    "Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,"
    "Lineitem fulfillment status,Billing Name,Billing Address1,Billing City,Billing Zip,"
    "Billing Province,Billing Country,Shipping Name,Shipping Address1,Shipping City,Shipping Zip,"
    "Shipping Province,Shipping Country,Notes,Cancelled at,Payment Method,Refunded Amount,"
    "Outstanding Balance,Id"
)
#: The cells that Shopify fills in each row of an order.
SOCKS = {
    "Name": "#1001",
    "Email": "Pat@Example.com",
    "Created at": "2025-03-01 23:30:00 -0500",
    "Lineitem quantity": "1",
    "Lineitem name": "Wool socks - Grey",
    "Lineitem price": "10.00",
    "Lineitem sku": "SOCK-G",
    "Lineitem fulfillment status": "fulfilled",
}
HOME = {"Name": "Pat Núñez", "Address1": "12 Elm St", "City": "Boston", "Zip": "'02134"}
HOME |= {"Province": "MA", "Country": "US"}
MUGS = SOCKS | {
    "Financial Status": "paid",
    "Fulfillment Status": "fulfilled",
    "Currency": "USD",
    "Subtotal": "45.00",
    "Shipping": "6.00",
    "Taxes": "2.81",
    "Total": "53.81",
    "Discount Code": "TENOFF",
    "Discount Amount": "5.00",
    "Shipping Method": "Standard",
    "Lineitem quantity": "2",
    "Lineitem name": "Speckled mug",
    "Lineitem price": "20.00",
    "Lineitem sku": "MUG-1",
    "Notes": "Rang about the glaze",
    "Payment Method": "Shopify Payments",
    "Refunded Amount": "0.00",
    **{f"{side} {key}": cell for side in ("Billing", "Shipping") for key, cell in HOME.items()},
}


def order_rows(changes):
    """Two mugs and a pair of socks."""
    return [MUGS | changes, SOCKS | {key: changes[key] for key in changes.keys() & SOCKS.keys()}]


def orders(*changes):
    return table(ORDER_COLUMNS, [row for each in changes or [{}] for row in order_rows(each)])


def make_past(text, email):
    """With `text` wherever a file has any."""
    number = 900_000 + next(make.serial)
    texts = ("name", "line1", "note", "discount_code", "shipping_name", "payment_method")
    return PastOrder.objects.create(
        pk=number,
        reference=f"{text} {number}",
        email=email,
        created=timezone.now(),
        status="shipped",
        payment="paid",
        currency="USD",
        includes_tax=False,
        lines=[{"name": text, "sku": text, "quantity": 1, "unit_price": 0, "is_shipped": True}],
        **dict.fromkeys(texts, text),
        **dict.fromkeys(["discount", "shipping", "tax", "total", "refunded", "spent"], 0),
    )
