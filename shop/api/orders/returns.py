"""A customer's returns, exchanges and withdrawals."""

from typing import Any

from django.urls import path

from shop.api.endpoints import ANYONE, Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.orders import access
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


urlpatterns = [path("returns/", Returns.as_view())]
