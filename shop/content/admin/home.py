from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from shop.content import home
from shop.content.admin import parts
from shop.content.models import MAX_ITEMS, Section, SectionItem
from shop.core.admin_base import ShopAdmin
from shop.core.errors import Invalid
from shop.sales import pickers
from shop.sales.admin.writing import Writing
from shop.sales.templatetags.pictures import sources

Kind = Section.Kind

_WORDS = ["heading", "text", "picture", "picture_place", "picture_alt", "button", "address"]
#: Each kind's fields, and what the owner is told of it.
_KINDS: dict[str, tuple[list[Any], object]] = {
    Kind.HERO: (_WORDS, _("Large words and a button. With no picture, it shows new products.")),
    Kind.CATEGORIES: (["heading"], _("Choose them below. With none, the top categories show.")),
    Kind.CHOSEN: (["heading"], _("Choose them below. Drafts are not shown.")),
    Kind.NEWEST: (["heading", "category", "count"], _("It keeps itself up to date.")),
    Kind.TEXT: (_WORDS, _("Your story, or some news. The picture and the button are optional.")),
    Kind.PROMISES: ([], _("Three lines, from your settings.")),
}


class SectionForm(parts.LinkingForm):
    class Meta:
        labels = {"picture_place": _("Where the picture goes")}
        field_classes = {"category": pickers.One}

    def clean(self) -> dict[str, Any] | None:
        leads = self.instance.target or self.instance.address or "address" in self.errors
        if self.cleaned_data.get("button") and not leads:
            self.add_error("address", _("Say where the button leads."))
        return super().clean()


class ItemForm(parts.OrderedForm):
    class Meta:
        field_classes = {"product": pickers.One, "category": pickers.One}


class ProductInline(parts.OrderedInline):
    model = SectionItem
    form = ItemForm
    fields = ["product", "position"]
    autocomplete_fields = ["product"]
    max_num = MAX_ITEMS
    verbose_name, verbose_name_plural = _("product"), _("products")


class CategoryInline(ProductInline):
    fields = ["category", "position"]
    autocomplete_fields = ["category"]
    verbose_name, verbose_name_plural = _("category"), _("categories")


@admin.register(Section)
class SectionAdmin(Writing, ShopAdmin):
    form = SectionForm
    autocomplete_fields = ["category"]
    list_display = ["name", "kind", "is_shown", "position"]
    list_editable = ["is_shown", "position"]
    ordering_field = "position"
    sortable_by = ()
    list_select_related = ["category"]
    show_full_result_count = True
    list_before_template = "admin/content/sections.html"

    def _kind(self, request: HttpRequest, section: Section | None) -> str:
        asked = section.kind if section else request.GET.get("kind", "")
        return asked if asked in _KINDS else Kind.TEXT

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        kind = self._kind(request, obj)
        fields, told = _KINDS[kind]
        return [(Kind(kind).label, {"fields": [*fields, "is_shown"], "description": told})]

    def get_inlines(self, request: HttpRequest, obj: Any = None) -> Any:
        own: dict[str, Any] = {Kind.CHOSEN: [ProductInline], Kind.CATEGORIES: [CategoryInline]}
        return own.get(self._kind(request, obj), [])

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        is_hero = self._kind(request, None) == Kind.HERO
        return {"picture_place": Section.PicturePlace.BEHIND} if is_hero else {}

    def save_model(self, request: HttpRequest, obj: Section, form: Any, change: bool) -> None:
        if not change:
            if Section.objects.count() >= home.MAX_SECTIONS:
                message = _("The home page has room for %d sections. Delete one first.")
                raise Invalid("too_many_sections", message % home.MAX_SECTIONS)
            obj.kind, obj.position = self._kind(request, None), home.next_position()
        obj.save()

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.start))
        return [path("start/", view, name="content_section_start"), *super().get_urls()]

    def start(self, request: HttpRequest) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        home.adopt_standard()
        return redirect("admin:content_section_changelist")

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"title": _("Home page"), "kinds": Kind.choices})

    @admin.display(description=_("section"))
    def name(self, section: Section) -> str:
        if not section.picture:
            return str(section)
        shown = sources(section.picture.url, "48px")
        return format_html('<span class="bo-pictured"><img {} alt="">{}</span>', shown, section)
