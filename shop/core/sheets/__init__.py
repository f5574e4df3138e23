"""Reading CSV files as spreadsheets save them. `shop.core.spreadsheets` writes them.

sheet = Sheet(path, {"order": "Order, Order number", "code": "Tracking"}, required=["order"])
parcels = [read(row) for row in sheet]  # `read` uses row["order"] and row.fault("order", …)
save(parcels)  # not reached if there was a fault: `BadFile` names each, by row and column
"""

from shop.core.sheets.files import clean, squash
from shop.core.sheets.findings import BadFile, Finding, Findings
from shop.core.sheets.rows import YES_OR_NO, Row, Sheet, on_disk

__all__ = [
    "YES_OR_NO",
    "BadFile",
    "Finding",
    "Findings",
    "Row",
    "Sheet",
    "clean",
    "on_disk",
    "squash",
]
