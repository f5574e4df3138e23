"""A customer's returns, exchanges and withdrawals."""

from typing import Any

from django.urls import path
from django.utils.translation import gettext as _

from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.core.errors import ShopError
from shop.orders import access
from shop.refunds import evidence
from shop.refunds.models import Return
from shop.representations.order_detail import RETURN_ROWS
from shop.representations.orders import ReturnSerializer


class Returns(Endpoint):
    @operation(
        "returns_list",
        "My returns",
        access=ANYONE,
        query=PageQuery,
        response=ReturnSerializer(many=True),
        card="returns",
        examples=[
            "where is my refund?",
            "did you get the things I sent back",
            "was my return approved",
        ],
    )
    def get(self) -> dict[str, Any]:
        """The shopper's returns, exchanges and withdrawals, newest first."""
        own = Return.objects.filter(order__in=access.orders_of(self.shopper))
        return paginate(self, own.prefetch_related(*RETURN_ROWS))


class ReturnPhotos(Endpoint):
    @operation(
        "returns_photos_create",
        "Add my photos to a return",
        access=ANYONE,
        response=ReturnSerializer,
        card="return",
        approve="Add the photos",
        choices={"id": "returns_list"},
        photos=True,
        examples=["attach this picture to my return", "here is a photo for the return I asked for"],
    )
    def post(self, id: int) -> Return:
        """Put the photos sent in this chat on an open return. A new return gets them by itself."""
        own = evidence.find(self.shopper, id)
        if not (photos := evidence.sent_with(self.request)):
            message = _("Send a photo in the chat first, or add it on the return's page.")
            raise ShopError("no_photo", message)
        self.write(lambda: evidence.attach(own, photos))
        return own


urlpatterns = [
    path("returns/", Returns.as_view()),
    path("returns/<int:id>/photos/", ReturnPhotos.as_view()),
]
