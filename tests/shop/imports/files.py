"""Made-up people, in files that are laid out as Shopify's are."""

import csv
from io import StringIO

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
