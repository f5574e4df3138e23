"""A shopper's orders."""

from shop.api.orders import actions, checkout, reading, returns

urlpatterns = [
    *checkout.urlpatterns,
    *reading.urlpatterns,
    *actions.CustomerAction.routes(),
    *returns.urlpatterns,
]
