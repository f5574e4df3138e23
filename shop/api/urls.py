"""Everything under /api/."""

from django.urls import include, path, re_path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularSwaggerView
from rest_framework.request import Request
from rest_framework.views import APIView

from shop.api.checks import CATCH_ALL
from shop.api.document import Document
from shop.core.errors import NotFound

AREAS = [
    "account",
    "cart",
    "content",
    "coupons",
    "deposit",
    "discovery",
    "favourites",
    "gift_cards",
    "orders",
    "payments",
    "privacy",
    "products",
    "reviews",
    "shipping",
    "stock_alerts",
    "webhooks",
]
STAFF_AREAS = [
    "categories",
    "content",
    "coupons",
    "customers",
    "deposits",
    "dispatch",
    "gift_cards",
    "invitations",
    "orders",
    "phone_orders",
    "products",
    "reports",
    "returns",
    "reviews",
    "sales",
    "settings",
    "shipping",
    "stock_alerts",
    "tax",
    "transfers",
    "variants",
    "product_tools",
    "shelves",
]


@extend_schema(exclude=True)
class Nowhere(APIView):
    def initial(self, request: Request, *args: object, **kwargs: object) -> None:
        raise NotFound(_("There is no such operation. Paths end in a slash; see /api/docs/."))


urlpatterns = [
    path("schema/", Document.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerView.as_view(url_name="schema")),
    *(path("v1/", include(f"shop.api.{area}")) for area in AREAS),
    *(path("v1/staff/", include(f"shop.api.staff.{area}")) for area in STAFF_AREAS),
    re_path(r"^v1/", Nowhere.as_view(), name=CATCH_ALL),
]
