"""All customers' returns, exchanges and withdrawals."""

from typing import Any

from django.urls import path
from rest_framework import serializers

from shop.api.endpoints import Endpoint, operation
from shop.api.paging import PageQuery, paginate
from shop.core.serializers import Id
from shop.refunds.models import Return
from shop.representations.order_detail import RETURN_ROWS
from shop.representations.orders import ReturnSerializer

OPEN = "open"


class StaffReturnQuery(PageQuery):
    status = serializers.ChoiceField([OPEN, *Return.Status.values], required=False)
    order = Id(required=False)


class Returns(Endpoint):
    tag = "staff returns"

    @operation(
        "staff_returns_list",
        "Customers' returns",
        card="staff_returns",
        access="refunds.view_return",
        query=StaffReturnQuery,
        response=ReturnSerializer(many=True),
        examples=["which returns are waiting for a decision?"],
    )
    def get(self) -> dict[str, Any]:
        """All customers' returns, exchanges and withdrawals, newest first."""
        rows = Return.objects.prefetch_related(*RETURN_ROWS)
        if status := self.query.get("status"):
            rows = rows.filter(status__in=Return.OPEN if status == OPEN else [status])
        if order := self.query.get("order"):
            rows = rows.filter(order=order)
        return paginate(self, rows)


urlpatterns = [path("returns/", Returns.as_view())]
