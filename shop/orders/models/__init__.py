from shop.orders.models.daily_totals import DailyTotal
from shop.orders.models.documents import Document, DocumentLine, Numbering
from shop.orders.models.holds import Hold
from shop.orders.models.orders import Event, GuestAccess, Order, OrderLine
from shop.orders.models.parcels import Parcel, ParcelEvent, ParcelLine
from shop.orders.models.past import OrderNumberStart, PastOrder

__all__ = [
    "DailyTotal",
    "Document",
    "DocumentLine",
    "Event",
    "GuestAccess",
    "Hold",
    "Numbering",
    "Order",
    "OrderLine",
    "OrderNumberStart",
    "Parcel",
    "ParcelEvent",
    "ParcelLine",
    "PastOrder",
]
