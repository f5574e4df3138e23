"""The shop's coupons."""

from django.db.models import Q, QuerySet
from rest_framework import serializers
from rest_framework.routers import SimpleRouter

from shop.api.staff.records import Ids, RecordSerializer
from shop.api.staff.tables import TableViewSet
from shop.core.serializers import Id
from shop.coupons import services
from shop.coupons.models import Coupon
from shop.coupons.offers import GET_SCOPES, SCOPES


class StaffCouponRowSerializer(serializers.Serializer):
    id = Id()
    code = serializers.CharField()
    name = serializers.CharField()
    is_automatic = serializers.BooleanField()
    summary = serializers.CharField()
    ends = serializers.DateTimeField(allow_null=True)
    is_active = serializers.BooleanField()
    used = serializers.IntegerField()


class StaffCouponSerializer(RecordSerializer):
    summary = serializers.CharField(read_only=True)
    used = serializers.IntegerField(read_only=True)
    products = Ids(help_text="With no products and no categories, it covers everything.")
    categories = Ids()
    excluded_products = Ids()
    excluded_categories = Ids()
    get_products = Ids(help_text="The Y of buy_get. By default, the same as the X.")
    get_categories = Ids()

    class Meta:
        model = Coupon
        fields = [
            *("id", "code", "summary", "kind", "amount", "percent", "cap", "minimum_spend"),
            *("starts", "ends", "total_limit", "customer_limit", "used"),
            *("stackable", "is_public", "is_active", *SCOPES),
            *("is_automatic", "name", "buy_quantity", "get_quantity", "order_limit", *GET_SCOPES),
        ]


class Coupons(TableViewSet):
    tag = "staff coupons"
    queryset = services.counted()
    serializer_class = StaffCouponSerializer
    row_serializer_class = StaffCouponRowSerializer
    words = {
        "list": [
            "All coupons",
            "Every coupon, private and expired ones too, with how often it was used.",
            "how many people used WELCOME10?",
        ],
        "retrieve": ["Show coupon", "A coupon's limits, dates and products."],
        "create": [
            "Create coupon",
            "Create a coupon or automatic discount: a percent, an amount, free shipping, or buy X "
            "get Y (free unless a percent is given).",
            "make a 10% coupon for the weekend",
            "set up a new discount code",
            "create code AUTUMN5, worth 5 off",
        ],
        "update": [
            "Change coupon",
            "Change a coupon, or turn it off. Orders already placed keep their discount.",
            "extend the coupon by a week",
            "raise the minimum spend of code AUTUMN5",
            "limit the code to 100 uses",
            "disable that code",
        ],
        "delete": ["Delete coupon", "Delete a coupon that no order has used."],
    }

    def search(self, text: str) -> QuerySet[Coupon]:
        return self.queryset.filter(Q(code__icontains=text) | Q(name__icontains=text))


router = SimpleRouter(use_regex_path=False)
router.register("coupons", Coupons, basename="staff_coupons")
urlpatterns = router.urls
