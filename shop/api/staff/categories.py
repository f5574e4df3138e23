"""Keeping the catalogue's categories."""

from typing import Any

from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from shop.api.endpoints import Endpoint, operation
from shop.api.paging import paginate
from shop.api.products import CategoryQuery, CategorySerializer
from shop.core.errors import Invalid
from shop.core.serializers import Id
from shop.sales import inventory, services
from shop.sales.categories import Tree
from shop.sales.models import Category


@extend_schema_field({"type": ["integer", "string"]})
class CategoryName(serializers.CharField):
    """An id, a slug or a name, for `Tree.named`."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=150, **kwargs)


class StaffCategorySerializer(CategorySerializer):
    path = serializers.CharField(help_text="Its name, after those of its parents.")
    products = serializers.IntegerField(help_text="Directly in it. It stops at 1,000.")


class CategoryFieldsSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=100)
    slug = serializers.SlugField(label="Handle", max_length=150, allow_unicode=True, required=False)
    parent = Id(source="parent_id", required=False, allow_null=True)  # type: ignore[assignment]

    def validate_parent(self, pk: int | None) -> int | None:
        if pk and not Category.objects.filter(pk=pk).exists():
            raise no_such_category("parent")
        return pk


def no_such_category(field: str) -> Invalid:
    message = _("No category has that id. Take one from the list of categories.")
    return Invalid("unknown_category", message, field=field)


class Categories(Endpoint):
    tag = "catalogue"

    @operation(
        "staff_categories_list",
        "List categories",
        access="sales.view_category",
        query=CategoryQuery,
        response=StaffCategorySerializer(many=True),
        card="staff_categories",
        omit=["slug", "name", "parent"],
        examples=["which categories do we have?", "how many products are in each category?"],
    )
    def get(self) -> dict[str, Any]:
        """The categories, each followed by those inside it, with how many products each has."""
        tree = Tree()
        page = paginate(self, tree.all)
        counts = inventory.members([each.pk for each in page["results"]])
        rows = [
            vars(each) | {"path": tree.full_name(each), "products": counts.get(each.pk, 0)}
            for each in page["results"]
        ]
        return page | {"results": rows}

    @operation(
        "staff_categories_create",
        "Create category",
        access="sales.add_category",
        body=CategoryFieldsSerializer,
        response=CategorySerializer,
        status=201,
        examples=["make a new category for toys"],
    )
    def post(self) -> Category:
        """Create a category of products."""
        made = self.write(lambda: services.save_category(Category(**self.data)))
        return inventory.find(Category, made)


class OneCategory(Endpoint):
    tag = "catalogue"

    @operation(
        "staff_categories_update",
        "Change category",
        access="sales.change_category",
        body=CategoryFieldsSerializer,
        response=CategorySerializer,
        examples=["rename the category", "move boots under footwear"],
    )
    def patch(self, id: int) -> Category:
        """Rename a category, or move it into another."""
        self.write(lambda: services.change_category(id, self.data))
        return inventory.find(Category, id)


urlpatterns = [
    path("categories/", Categories.as_view()),
    path("categories/<int:id>/", OneCategory.as_view()),
]
