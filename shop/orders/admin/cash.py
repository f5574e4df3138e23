"""Booking the cash of many orders at once, as a carrier remits it."""

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from shop.accounts.models import User
from shop.core import money, preview_etag
from shop.core.errors import ShopError
from shop.orders import cash, search
from shop.orders.changes import Actor, changing
from shop.orders.models import Order

#: Each is a field of the form that confirms them, and Django takes 1,000 fields.
MOST = 500


@admin.action(description=_("Cash received"), permissions=["receive"])
def receive_cash(
    model_admin: admin.ModelAdmin, request: HttpRequest, chosen: QuerySet[Order]
) -> HttpResponse | None:
    """Shows the sum first, for staff to hold against the carrier's statement."""
    assert isinstance(request.user, User)
    orders = list(search.awaiting_cash(chosen).order_by("pk")[:MOST])
    if not orders:
        messages.info(request, gettext("No cash is awaited for those orders."))
        return None
    total = money.display(sum(order.cash_awaited for order in orders))
    shown = preview_etag.fingerprint([(order.pk, order.cash_awaited) for order in orders])
    if request.POST.get("agreed") != shown:
        context = model_admin.admin_site.each_context(request) | {
            "title": gettext("Cash received"),
            "opts": model_admin.opts,
            "orders": orders,
            "total": total,
            "left_out": chosen.count() - len(orders),
            "agreed": shown,
        }
        return TemplateResponse(request, "admin/orders/receive_cash.html", context)
    booked = []
    for order in orders:
        try:
            with changing(order.pk, Actor.staff(request.user)) as change:
                cash.receive(change)
            booked.append(order.cash_awaited)
        except ShopError as refusal:
            messages.error(request, f"{order}: {refusal.message}")
    done = ngettext(
        "%(count)d order is marked as paid, with %(sum)s.",
        "%(count)d orders are marked as paid, with %(sum)s.",
        len(booked),
    )
    messages.success(request, done % {"count": len(booked), "sum": money.display(sum(booked))})
    return None
