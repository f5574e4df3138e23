"""Orders and their documents. Nothing here is edited: each change goes through a service."""

import re
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet, prefetch_related_objects
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from shop.core import metadata
from shop.core.admin_base import ReadOnly, ShopAdmin, money_column
from shop.core.badges import badge, status_column
from shop.core.errors import ShopError
from shop.core.exports import Exportable
from shop.orders import access, cash, deliveries, export, funds, search
from shop.orders.admin import dispatch, filters, taxes
from shop.orders.admin.cash import receive_cash
from shop.orders.dispatch import batches
from shop.orders.models import Document, Order, PastOrder
from shop.orders.past import search as past_search
from shop.sales.pictures import gallery

EXPORT = "orders.export_order"


class BuyersExport(Exportable):
    """A file of buyers' names and emails takes more than the right to look one up."""

    def has_export_permission(self, request: HttpRequest) -> bool:
        return super().has_export_permission(request) and request.user.has_perm(EXPORT)


@admin.register(Order)
class OrderAdmin(ReadOnly, BuyersExport, ShopAdmin):
    list_display = ["number", "created", "name", status_column, "sum", "delivery"]
    list_filter = [
        *(filters.ToDoFilter, filters.StatusFilter, filters.SinceFilter, filters.UntilFilter),
        *("created", "changed", "changed_by_customer", "channel"),
    ]
    linked_by = ["customer", "status"]
    search_fields = ["email"]
    search_help_text = _("Number, email, name, product, SKU, discount or tracking number")
    actions = ["pack_and_ship", "prepare_all", receive_cash, "export_chosen"]
    table = export.orders
    page = "admin/orders/order.html"
    list_before_template = "admin/orders/list_tools.html"
    sum = money_column("total")

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Order], search_term: str
    ) -> tuple[QuerySet[Order], bool]:
        return search.matching(queryset, search_term), False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        text = request.GET.get("q", "").replace("\0", "").strip()
        past = past_search.matching(PastOrder.objects.all(), text) if text else None
        return super().changelist_view(request, {"past": past} | (extra_context or {}))

    def page_context(self, request: HttpRequest, row: Order) -> dict[str, Any]:
        prefetch_related_objects(
            [row],
            *("lines__variant", "documents", "history__by"),
            *("parcels__lines__line", "parcels__timeline"),
            *("returns__items__line", "returns__items__replacement", "returns__photos"),
        )
        payments = funds.payments_of(row).prefetch_related("refunds", "disputes")
        is_disputed = any(each.is_undecided for paid in payments for each in paid.disputes.all())
        details = metadata.listed(row.metadata)
        images = gallery.urls([line.variant for line in row.goods if line.variant])
        lines = [(line, line.variant and images[line.variant.pk]) for line in row.goods + row.fees]
        context = {"order": row, "lines": lines, "payments": payments}
        context["notes"] = [event for event in row.history.all() if event.is_note]
        context["pay_link"] = access.pay_link(row)
        return context | {"is_disputed": is_disputed, "details": details}

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.print_view)
        packing = self.admin_site.admin_view(dispatch.DispatchView.as_view())
        return [
            path("<int:pk>/print/", view, name="orders_order_print"),
            path("dispatch/", packing, name="orders_order_dispatch"),
            *super().get_urls(),
        ]

    def print_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        """An order's invoices and credit notes, a page each, or only the `document` asked for."""
        return _printed(request, self.find(request, pk).documents, request.GET.get("document"))

    def has_receive_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(cash.PERMISSION)

    def has_fulfil_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(deliveries.FULFIL)

    @admin.action(description=_("Pack and ship"), permissions=["fulfil"])
    def pack_and_ship(self, request: HttpRequest, orders: QuerySet[Order]) -> HttpResponse:
        return HttpResponseRedirect(dispatch.page_of(batches.ids_of(orders)))

    @admin.action(description=_("Start preparing"), permissions=["fulfil"])
    def prepare_all(self, request: HttpRequest, orders: QuerySet[Order]) -> None:
        started, prepare = 0, next(each for each in self.row_actions if each.name == "prepare")
        for order in orders.filter(status=Order.Status.CONFIRMED):
            try:
                prepare.perform(order, {}, request.user)
                started += 1
            except ShopError as refusal:
                messages.error(request, f"{order}: {refusal.message}")
        done = ngettext(
            "%d order is now being prepared.", "%d orders are now being prepared.", started
        )
        messages.add_message(
            request, messages.SUCCESS if started else messages.INFO, done % started
        )

    @admin.display(description=_("order"), ordering="pk")
    def number(self, order: Order) -> str:
        return str(order)

    @admin.display(description=_("delivery"))
    def delivery(self, order: Order) -> str:
        way = f"{order.country}: {order.shipping_name}"
        if order.needs_repacking:
            return format_html("{} {}", way, badge("pending", _("Changed since packing")))
        return way


@admin.register(Document)
class DocumentAdmin(ReadOnly, BuyersExport, ShopAdmin):
    list_display = ["numbered", "kind", "created", "for_order", "of_tax", "sum"]
    list_filter = ["kind", "created"]
    found_by = ["pk"]
    search_help_text = _("Number, or the buyer's name or email")
    ordering = ["-pk"]
    actions = ["export_chosen"]
    table = export.documents
    of_tax = money_column("tax")
    sum = money_column("total")

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.tax_report)
        return [path("tax-report/", view, name="orders_document_tax"), *super().get_urls()]

    def tax_report(self, request: HttpRequest) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        return taxes.report_file(request)

    @admin.display(description=_("number"))
    def numbered(self, document: Document) -> str:
        return document.number

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Document], search_term: str
    ) -> Any:
        if number := re.fullmatch(r"(?:[A-Za-z]+-)?([0-9]{1,9})", search_term.strip()):
            return queryset.filter(sequence=int(number[1])), False
        return super().get_search_results(request, queryset, search_term)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> Any:
        document = self.find(request, object_id)
        return _printed(request, document.order.documents, str(document.pk))

    @admin.display(description=_("order"), ordering="order")
    def for_order(self, document: Document) -> str:
        return order_link(document.order_id)


def order_link(pk: int) -> str:
    url = reverse("admin:orders_order_change", args=[pk])
    return format_html('<a class="text-link" href="{}">{}</a>', url, Order(pk=pk))


def _printed(request: HttpRequest, documents: Any, only: str | None) -> HttpResponse:
    found = [each for each in documents.prefetch_related("lines") if only in (None, str(each.pk))]
    if not found:
        raise Http404
    return TemplateResponse(request, "admin/orders/print.html", {"documents": found})
