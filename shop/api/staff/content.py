"""Writing policy pages."""

from rest_framework.routers import SimpleRouter

from shop.api.staff import records
from shop.api.staff.tables import TableViewSet
from shop.content.models import Policy


class StaffPolicyRowSerializer(records.RecordSerializer):
    class Meta:
        model = Policy
        fields = ["id", "title", "slug", "is_published"]


class StaffPolicySerializer(StaffPolicyRowSerializer):
    class Meta(StaffPolicyRowSerializer.Meta):
        fields = [*StaffPolicyRowSerializer.Meta.fields, "body"]


class Policies(TableViewSet):
    tag = "staff support"
    queryset = Policy.objects.all()
    serializer_class = StaffPolicySerializer
    row_serializer_class = StaffPolicyRowSerializer
    search_field = "title"
    words = {
        "list": ["All policy pages", "Policy pages with their ids, unpublished ones too."],
        "retrieve": ["Show a policy's source", "A policy page's Markdown, to edit."],
        "create": [
            "Create policy page",
            "Publish a policy page.",
            "write a warranty page",
            "add an FAQ page",
        ],
        "update": [
            "Change policy page",
            "Change a policy page. `body` replaces the whole text.",
            "edit our returns policy",
            "reword the terms page",
        ],
        "delete": ["Delete policy page", "Delete a policy page."],
    }


router = SimpleRouter(use_regex_path=False)
router.register("policies", Policies, basename="staff_policies")
urlpatterns = router.urls
