from shop.orders.models.access import GuestAccess
from shop.orders.models.daily_totals import DailyTotal
from shop.orders.models.documents import Document, DocumentLine, Numbering
from shop.orders.models.history import Event
from shop.orders.models.holds import Hold
from shop.orders.models.lines import OrderLine
from shop.orders.models.orders import Order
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
