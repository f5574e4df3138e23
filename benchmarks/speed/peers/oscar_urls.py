"""Oscar's pages and API, and one view that it does not ship: the best that its list can be made."""

from typing import Any

from django.apps import apps
from django.http import HttpResponse
from django.urls import include, path
from oscar.apps.catalogue.models import Product
from rest_framework.generics import ListAPIView
from rest_framework.serializers import Serializer


class PricedProduct(Serializer):
    def to_representation(self, product: Any) -> dict[str, Any]:
        price, availability, _record = self.context["request"].strategy.fetch_for_product(product)
        return {
            "id": product.pk,
            "title": product.title,
            "upc": product.upc,
            "price": str(price.incl_tax),
            "currency": price.currency,
            "in_stock": availability.is_available_to_buy,
            "stock": str(availability.message),
        }


products = Product.objects.select_related("product_class").prefetch_related("stockrecords")
shop: Any = apps.get_app_config("oscar")

urlpatterns = [
    path("tuned/", ListAPIView.as_view(queryset=products, serializer_class=PricedProduct)),
    path("healthz", lambda request: HttpResponse()),
    path("api/", include("oscarapi.urls")),
    path("i18n/", include("django.conf.urls.i18n")),
    path("", include(shop.urls[0])),
]
