"""Copying linked pictures: how far it has come, and what failed."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import truncatechars
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from shop.core.admin_base import ReadOnly, ShopAdmin
from shop.sales.models import Picture, PictureChore, Product
from shop.sales.pictures import chores

PERMISSION = "sales.change_picture"
_NAMED = 20


def copy(request: HttpRequest, pictures: QuerySet[Picture]) -> None:
    if count := chores.copy_soon(pictures):
        message = ngettext(
            "%d picture will be copied. You can leave this page.",
            "%d pictures will be copied. You can leave this page.",
            count,
        )
        messages.success(request, message % count)
    else:
        messages.info(request, _("There are no linked pictures to copy."))


@admin.register(PictureChore)
class LinkedPicturesAdmin(ReadOnly, ShopAdmin):
    """The list is of those that failed."""

    list_display = ["product", "source", "failure"]
    list_display_links = None
    list_select_related = ["picture__product"]
    ordering = ["pk"]
    change_list_template = "admin/sales/linked_pictures.html"

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm(PERMISSION)

    def get_queryset(self, request: HttpRequest) -> QuerySet[PictureChore]:
        return PictureChore.objects.filter(due=None)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.steer))
        return [path("steer/", view, name="sales_picturechore_steer"), *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        response = super().changelist_view(request, {"title": _("Linked pictures")})
        if context := getattr(response, "context_data", None):
            context["progress"] = progress = chores.progress()
            if not progress.waiting:
                embedding = Product.objects.filter(description__contains="<img ").order_by("pk")
                context["embedding"] = embedding.only("name")[:_NAMED]
        return response

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        product = self.find(request, object_id).picture.product_id
        return redirect("admin:sales_product_change", product)

    def steer(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if "stop" in request.POST:
            chores.stop()
        else:
            copy(request, Picture.objects.all())
        return redirect("admin:sales_picturechore_changelist")

    @admin.display(description=_("product"))
    def product(self, chore: PictureChore) -> str:
        product = chore.picture.product
        url = reverse("admin:sales_product_change", args=[product.pk])
        return format_html('<a class="text-link" href="{}">{}</a>', url, product)

    @admin.display(description=_("picture"))
    def source(self, chore: PictureChore) -> str:
        text = truncatechars(chore.picture.file.name or chore.picture.link, 200)
        return format_html('<span class="bo-text">{}</span>', text)
