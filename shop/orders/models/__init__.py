from shop.orders.models.daily_totals import Takings
from shop.orders.models.documents import Document, DocumentLine, Numbering
from shop.orders.models.holds import Hold
from shop.orders.models.orders import Event, Order, OrderLine, Pass
from shop.orders.models.parcels import Parcel, ParcelEvent, ParcelLine

__all__ = [
    "Document",
    "DocumentLine",
    "Event",
    "Hold",
    "Numbering",
    "Order",
    "OrderLine",
    "Parcel",
    "ParcelEvent",
    "ParcelLine",
    "Pass",
    "Takings",
]
