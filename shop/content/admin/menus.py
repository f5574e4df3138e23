from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import URLPattern
from django.utils.translation import gettext_lazy as _

from shop.content import links, menus, pages
from shop.content.admin import parts
from shop.content.models import Menu, MenuLink
from shop.core.admin_actions import RowAction
from shop.sales.categories import Tree


class LinkForm(parts.LinkingForm, parts.OrderedForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if label := self.fields.get("label"):
            own = self.instance.target or links.FIXED.get(self.instance.address)
            label.widget.attrs["placeholder"] = own or _("Its own name")


class LinkInline(parts.OrderedInline):
    model = MenuLink
    form = LinkForm
    fields = ["address", "label", "is_nested", "position"]
    max_num = menus.MAX_LINKS

    def get_queryset(self, request: HttpRequest) -> QuerySet[MenuLink]:
        return links.with_targets(MenuLink.objects.all())


def _start(menu: Menu, _values: object, _by: object) -> list[str]:
    if not menu.links.exists():
        menus.fill(menu, menus.standard(menu.place, Tree(), [*pages.published()]))
    return [str(_("These are the standard links. Change them as you like."))]


@admin.register(Menu)
class MenuAdmin(parts.FixedRows):
    inlines = [LinkInline]
    list_display = ["place", "size"]
    change_form_before_template = "admin/content/menu.html"
    warn_unsaved_form = True
    row_actions = [
        RowAction(
            "start",
            _("Start from the standard menu"),
            "content.change_menu",
            _start,
            when=lambda menu: not menu.links.exists(),
        )
    ]

    def get_urls(self) -> list[URLPattern]:
        return [parts.targets_url(), *super().get_urls()]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        return []

    def get_queryset(self, request: HttpRequest) -> QuerySet[Menu]:
        return Menu.objects.order_by("pk")

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        if self.has_view_permission(request):
            both = [Menu(place=place) for place in Menu.Place.values]
            Menu.objects.bulk_create(both, ignore_conflicts=True)
        return super().changelist_view(request, {"title": _("Menus")})

    @admin.display(description=_("links"))
    def size(self, menu: Menu) -> object:
        return menu.links.count() or _("The standard ones")
