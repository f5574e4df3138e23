"""What a customer can do to an order or a return."""

from django.utils.translation import gettext as _

from shop.api.actions import ActionEndpoint
from shop.api.orders.reading import SHOWS_ORDER, UNCHANGED
from shop.core.errors import NotFound
from shop.orders import access
from shop.orders.models import Order
from shop.refunds.models import Return


class CustomerAction(ActionEndpoint):
    for_staff, shows = False, SHOWS_ORDER | {"omit": UNCHANGED}

    def find(self, pk: int) -> Order | Return:
        if self.declared.model is Order:
            return access.find(self.shopper, pk)
        if own := Return.objects.filter(pk=pk, order__in=access.within_reach(self.shopper)).first():
            return own
        raise NotFound(_("You have no such return. Check its id."))
