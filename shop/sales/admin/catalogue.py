from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet, URLField
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import truncatechars
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST
from unfold.admin import StackedInline, TabularInline
from unfold.decorators import display
from unfold.widgets import UnfoldAdminURLInputWidget

from shop.core import money
from shop.core.admin_base import ReadOnly, ShopAdmin, money_column
from shop.core.admin_forms import sending
from shop.core.admin_forms.saving import SafeSaving
from shop.core.errors import ShopError
from shop.core.exports import Exportable
from shop.sales import combinations, duplicating, export, forms, index, inventory, options, services
from shop.sales.admin import pictures
from shop.sales.admin.writing import Writing
from shop.sales.models import Category, ImportJob, Picture, Product, StockMove, Variant
from shop.sales.pictures import chores
from shop.sales.search import fulltext, vectors

FOR_SEARCH_ENGINES = (
    _("Search engines and Google Shopping"),
    {
        "classes": ["collapse"],
        "fields": [
            "seo_title",
            "seo_description",
            ("google_category", "condition"),
            ("gender", "age_group"),
        ],
    },
)


class CatalogueAdmin(SafeSaving):
    show_facets = admin.ShowFacets.NEVER

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Leave out the index's rows. The ledger of what was never sold goes with its product."""
        _all, counts, lacking, protected = super().get_deleted_objects(objs, request)
        shown = {m._meta.verbose_name_plural for m in (Category, Product, Variant, Picture)}
        users = inventory.named_by(self.model, [row.pk for row in objs])
        return (
            [str(row) for row in objs],
            {name: count for name, count in counts.items() if name in shown},
            lacking - {m._meta.verbose_name for m in (StockMove, Variant, Picture)},
            [*protected, *(f"{capfirst(row._meta.verbose_name)}: {row}" for row in users)],
        )


class VariantInline(StackedInline):
    model = Variant
    form = forms.VariantForm
    formset = forms.VariantFormSet
    extra = 0
    template_before = "admin/sales/variant_pages.html"
    fields = [
        ("options", "sku", "barcode"),
        ("regular_price", "counted", "backorders"),
        ("compare_at_price", "sale_price"),
        ("sale_starts", "sale_ends"),
        ("grams", "position", "is_active"),
        ("mpn", "restock_date"),
        "picture",
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Variant]:
        return super().get_queryset(request).select_related("product")  # type: ignore[no-any-return]

    def get_min_num(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> int:
        return 0 if request.POST.get("combine", "").strip() else 1

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        shown = self.get_readonly_fields(request, obj)
        return [shown] if shown else self.fields

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        """Django would show those who may only look cents, raw pairs and no stock."""
        may_edit = self.has_change_permission(request, obj) or self.has_add_permission(request, obj)
        return () if may_edit else ("choices", "sku", "barcode", "price_", "stock", "is_active")

    price_ = money_column("price")

    @admin.display(description=_("options"))
    def choices(self, variant: Variant) -> str:
        return options.display(variant.options)


class PictureInline(TabularInline):
    model = Picture
    form = forms.PictureForm
    formset = forms.PictureFormSet
    extra = 0
    fields = ["preview", "file", "link", "alt", "shows", "position"]
    readonly_fields = ["preview"]
    formfield_overrides = {
        URLField: {"assume_scheme": "https", "widget": UnfoldAdminURLInputWidget}
    }

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        may_edit = self.has_change_permission(request, obj)
        return [name for name in self.fields if may_edit or name != "shows"]

    @admin.display(description=_("picture"))
    def preview(self, picture: Picture) -> str:
        return forms.thumbnail(picture)


class StockFilter(admin.SimpleListFilter):
    title = _("stock")
    parameter_name = "stock"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [
            ("0", _("A variant is sold out")),
            ("5", _("A variant has 5 or fewer")),
            ("-1", _("A variant is owed to customers")),
        ]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Product]) -> QuerySet[Product]:
        level = self.value() or ""
        return (
            inventory.running_low(queryset, int(level))
            if level in dict(self.lookup_choices)
            else queryset
        )


@admin.register(Product)
class ProductAdmin(Exportable, CatalogueAdmin):
    form = forms.ProductForm
    compressed_fields = False
    warn_unsaved_form = True
    inlines = [VariantInline, PictureInline]
    fields = [
        ("name", "status"),
        "description",
        ("categories", "brand"),
        "tags",
        ("handle", "tax_class"),
        "is_gift_card",
    ]
    autocomplete_fields = ["categories"]
    list_display = ["picture", "name", "state", "price", "in_stock"]
    list_display_links = ["picture", "name"]
    list_filter = ["status", StockFilter, "categories"]
    list_per_page = 50
    search_fields = ["name"]
    search_help_text = _("Name, brand, handle, SKU or barcode")
    show_full_result_count = False
    ordering = ["-pk"]
    actions = ["publish", "withdraw", "export_chosen", "copy_pictures", "reindex"]
    list_before_template = "admin/sales/product_tools.html"
    change_form_outer_before_template = "admin/sales/product_state.html"
    table = export.products

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        own = [*super().get_fieldsets(request, obj), FOR_SEARCH_ENGINES]
        may_save = obj is None or self.has_change_permission(request, obj)
        if not (may_save and request.user.has_perm("sales.add_variant")):
            return own
        fields = ["combine", ("combined_price", "combined_stock")]
        return [*own, (_("Add sizes, colours or other options"), {"fields": fields})]

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.duplicate))
        own = path("<int:pk>/duplicate/", view, name="sales_product_duplicate")
        return [own, *super().get_urls()]

    def duplicate(self, request: HttpRequest, pk: int) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied

        def copy() -> int:
            made = duplicating.duplicate(pk)
            self.log_addition(request, made, [{"added": {}}])
            self.message_user(request, _("This is the copy: a draft, with no stock or codes."))
            return made.pk

        try:
            return redirect("admin:sales_product_change", sending.once(request, copy))
        except ShopError as refusal:
            self.message_user(request, refusal.message, messages.ERROR)
            return redirect("admin:sales_product_changelist")

    def has_copy_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(pictures.PERMISSION)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        offered = {
            "may_import": self.admin_site.get_model_admin(ImportJob).has_add_permission(request),
            "embedded": vectors.progress(),
        }
        return super().changelist_view(request, offered | (extra_context or {}))

    def get_queryset(self, request: HttpRequest) -> QuerySet[Product]:
        return Product.objects.order_by("-pk").prefetch_related("variants", "pictures")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Product], search_term: str
    ) -> tuple[QuerySet[Product], bool]:
        return inventory.search(queryset, search_term), False

    def get_formset_kwargs(self, request: HttpRequest, obj: Any, inline: Any, prefix: str) -> Any:
        # Not the theme's own pages, which drop unsaved edits, and break if a row has since gone.
        page = {"page": request.GET.get(prefix, "")} if inline.model is Variant else {}
        return super().get_formset_kwargs(request, obj, inline, prefix) | page

    def save_model(self, request: HttpRequest, obj: Product, form: Any, change: bool) -> None:
        services.store_product(obj)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        given = form.cleaned_data
        if given.get("combine") and request.user.has_perm("sales.add_variant"):
            figures = given["combined_price"], given["combined_stock"]
            combinations.add_missing(form.instance.pk, given["combine"], *figures)
        for formset in formsets:
            for row in formset:
                if "shows" in row.changed_data and row not in formset.deleted_forms:
                    services.tie_picture(row.instance, row.cleaned_data["shows"])
        index.refresh([form.instance.pk])
        chores.size_soon(form.instance.pictures.all())
        published = Product.objects.filter(pk=form.instance.pk, status=Product.Status.ACTIVE)
        self._warn_of_unseen(request, list(published.exclude(variants__is_active=True)))

    def view_on_site(self, product: Product) -> str | None:
        return product.get_absolute_url() if product.pk and product.for_sale else None

    @admin.display(description="")
    def picture(self, product: Product) -> str:
        return forms.thumbnail(next(iter(product.pictures.all()), None))

    @display(
        description=_("status"),
        ordering="status",
        label={Product.Status.ACTIVE.value: "success", "unseen": "warning"},
    )  # type: ignore[untyped-decorator]
    def state(self, product: Product) -> tuple[str, str]:
        if product.status == Product.Status.ACTIVE and not product.for_sale:
            return "unseen", gettext("Not on sale")
        return product.status, product.get_status_display()

    @admin.display(description=_("price"))
    def price(self, product: Product) -> str:
        prices = [variant.price for variant in product.variants.all() if variant.is_active]
        ends = sorted({min(prices), max(prices)}) if prices else []
        return " – ".join(map(money.display, ends)) or "-"

    @admin.display(description=_("stock"))
    def in_stock(self, product: Product) -> object:
        levels = [variant.stock for variant in product.variants.all() if variant.is_active]
        return _("Not tracked") if None in levels else sum(level or 0 for level in levels)

    @admin.action(description=_("Publish"), permissions=["change"])
    def publish(self, request: HttpRequest, products: QuerySet[Product]) -> None:
        # The list's filter may be for drafts, which these are about to stop being.
        unseen = list(products.exclude(variants__is_active=True))
        services.set_status(self._announce(request, products), Product.Status.ACTIVE)
        self._warn_of_unseen(request, unseen)

    @admin.action(description=_("Make drafts"), permissions=["change"])
    def withdraw(self, request: HttpRequest, products: QuerySet[Product]) -> None:
        services.set_status(self._announce(request, products), Product.Status.DRAFT)

    @admin.action(description=_("Copy linked pictures"), permissions=["copy"])
    def copy_pictures(self, request: HttpRequest, products: QuerySet[Product]) -> HttpResponse:
        pictures.copy(request, Picture.objects.filter(product__in=products.values("pk")))
        return redirect("admin:sales_picturechore_changelist")

    @admin.action(description=_("Rebuild the search index"), permissions=["change"])
    def reindex(self, request: HttpRequest, products: QuerySet[Product]) -> None:
        index.refresh_soon(self._announce(request, products), have_changed=False)

    def _warn_of_unseen(self, request: HttpRequest, products: list[Product]) -> None:
        if products:
            message = _("Not on sale, for want of a variant that can be bought: %s")
            names = truncatechars(", ".join(map(str, products)), 200)
            self.message_user(request, message % names, messages.WARNING)

    def _announce(self, request: HttpRequest, products: QuerySet[Product]) -> list[int]:
        ids = list(products.values_list("pk", flat=True))
        message = ngettext("%(count)d product updated.", "%(count)d products updated.", len(ids))
        self.message_user(request, message % {"count": len(ids)})
        return ids


@admin.register(Category)
class CategoryAdmin(Writing, CatalogueAdmin):
    form = forms.CategoryForm
    prepopulated_fields = {"slug": ["name"]}
    autocomplete_fields = ["parent"]
    list_display = ["name", "parent", "handle", "product_count", "position"]
    list_editable = ["position"]
    list_select_related = ["parent"]
    search_fields = ["name"]
    ordering = [F("position").asc(nulls_last=True), "name", "pk"]

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listed = super().get_changelist_instance(request)
        counted = inventory.members([category.pk for category in listed.result_list])
        for category in listed.result_list:
            category.size = counted[category.pk]
        return listed

    @admin.display(description=_("handle"), ordering="slug")
    def handle(self, category: Category) -> str:
        return category.slug

    @admin.display(description=_("products"))
    def product_count(self, category: Any) -> str:
        url = reverse(
            "admin:sales_product_changelist", query={"categories__id__exact": category.pk}
        )
        more = "+" if category.size >= fulltext.MANY else ""
        return format_html('<a class="text-link" href="{}">{}{}</a>', url, category.size, more)

    def save_model(self, request: HttpRequest, obj: Category, form: Any, change: bool) -> None:
        if change and set(form.changed_data) <= {"description", "picture", "position"}:
            obj.save(update_fields=form.changed_data)  # Its products need no new index.
        else:
            services.save_category(obj)

    def delete_model(self, request: HttpRequest, obj: Category) -> None:
        services.delete_categories([obj.pk])

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Category]) -> None:
        services.delete_categories(list(queryset.values_list("pk", flat=True)))


@admin.register(StockMove)
class StockMoveAdmin(ReadOnly, ShopAdmin):
    list_display = ["created", "variant", "signed_change", "reason", "order", "note"]
    list_filter = ["reason"]
    list_select_related = ["variant__product"]
    search_fields = ["variant__product__name"]
    search_help_text = _("A product's name, brand, handle or SKU")
    ordering = ["-pk"]
    sortable_by = ()

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[StockMove], search_term: str
    ) -> tuple[QuerySet[StockMove], bool]:
        if search_term.strip():
            products = inventory.search(Product.objects.all(), search_term)
            queryset = queryset.filter(variant__product__in=products)
        return queryset, False

    @admin.display(description=_("change"))
    def signed_change(self, move: StockMove) -> str:
        return str(move)
