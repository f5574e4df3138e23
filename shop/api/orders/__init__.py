"""A shopper's orders."""

from shop.api.orders import changes, checkout, reading, returns

urlpatterns = [
    *checkout.urlpatterns,
    *reading.urlpatterns,
    *changes.actions.urlpatterns,
    *returns.urlpatterns,
]
