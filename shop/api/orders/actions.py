"""What a customer can do to an order or a return."""

from collections.abc import Callable
from typing import Any

from django.utils import timezone

from shop.api.actions import ActionEndpoint
from shop.api.orders.reading import SHOWS_ORDER, UNCHANGED
from shop.orders import access
from shop.orders.models import Order
from shop.refunds import evidence
from shop.refunds.models import Return


class CustomerAction(ActionEndpoint):
    for_staff, shows = False, SHOWS_ORDER | {"omit": UNCHANGED}

    def find(self, pk: int) -> Order | Return:
        if self.declared.model is Order:
            return access.find(self.shopper, pk)
        return evidence.find(self.shopper, pk)

    def write(self, action: Callable[[], Any]) -> Any:
        def with_photos() -> Order:
            began = timezone.now()
            order: Order = action()
            if self.declared.takes_photos:
                evidence.attach_to_new(order, began, evidence.sent_with(self.request))
            return order

        return super().write(with_photos)
