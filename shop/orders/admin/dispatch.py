"""The page on which a day's orders are picked, packed and shipped."""

import re
from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Prefetch, prefetch_related_objects
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _
from django.views import View
from unfold.widgets import UnfoldAdminFileFieldWidget, UnfoldAdminTextInputWidget

from shop.core import preview_etag
from shop.core.errors import Invalid, ShopError
from shop.core.models import Shop
from shop.core.sheets import BadFile, on_disk
from shop.orders.changes import Actor
from shop.orders.deliveries import FULFIL
from shop.orders.dispatch import batches, labels, packing, tracking
from shop.orders.dispatch.batches import Outcome
from shop.orders.models import Event, Order


class TrackingForm(forms.Form):
    file = forms.FileField(label=_("Tracking file"), widget=UnfoldAdminFileFieldWidget)


class ShipForm(forms.Form):
    carrier = forms.CharField(
        label=_("Carrier"), max_length=100, required=False, widget=UnfoldAdminTextInputWidget
    )


def page_of(ids: Iterable[int]) -> str:
    """The address names the orders, so one that comes in later never ships unpicked."""
    return f"{reverse('admin:orders_order_dispatch')}?orders={','.join(map(str, ids))}"


class DispatchView(View):
    """Sending a form twice does no harm here, since what has shipped cannot ship again."""

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if not request.user.has_perms([FULFIL, "orders.view_order"]):
            raise PermissionDenied
        self.ids = [int(pk) for pk in re.findall(r"[0-9]{1,18}", request.GET.get("orders", ""))]
        try:
            return super().dispatch(request, *args, **kwargs)
        except Invalid as refusal:
            messages.error(request, refusal.message)
            return HttpResponseRedirect(reverse("admin:orders_order_changelist") + "?waiting=ship")

    def get(self, request: HttpRequest) -> HttpResponse:
        if "orders" not in request.GET:
            return HttpResponseRedirect(page_of(batches.waiting()[: batches.MAX_ORDERS]))
        return self.page()

    def post(self, request: HttpRequest) -> HttpResponse:
        steps = {
            "pick": self.picking_list,
            "slips": self.slips,
            "labels": self.labels,
            "sheet": self.labels,
            "import": self.import_tracking,
            "ship": self.ship,
        }
        return steps.get(request.POST.get("do", ""), self.page)()

    def page(self, **more: Any) -> HttpResponse:
        batch = batches.gather(self.ids)
        packed = batch.as_packed()
        notes = Prefetch("history", Event.objects.filter(is_note=True), to_attr="notes")
        prefetch_related_objects(batch.orders, notes)
        context = {
            "title": _("Pack and ship"),
            "batch": batch,
            "packed": packed,
            "agreed": preview_etag.fingerprint(packed.steps),
            "to_label": _to_label(batch),
            "tracking_form": TrackingForm(),
            "ship_form": ShipForm(),
        }
        return self.render("dispatch", context | more)

    def picking_list(self) -> HttpResponse:
        batch = batches.gather(self.ids)
        picks = packing.picking_list(batch.orders)
        units = sum(pick.quantity for pick in picks)
        return self.render("picking_list", {"batch": batch, "picks": picks, "units": units})

    def slips(self) -> HttpResponse:
        return self.render("slips", {"batch": packing.slips(self.ids), "shop": Shop.current()})

    def labels(self) -> HttpResponse:
        # A download cannot name an order that has dropped out since the page was drawn.
        if self.request.POST.get("to_label") != _to_label(batches.gather(self.ids)):
            message = _("Some of these orders have changed. Check the list, and export again.")
            messages.warning(self.request, message)
            return self.page()
        for_spreadsheet = self.request.POST["do"] == "sheet"
        file = labels.encode(labels.export(self.ids), for_spreadsheet=for_spreadsheet)
        name = content_disposition_header(True, f"shipments-{timezone.localdate()}.csv")
        return HttpResponse(file, "text/csv; charset=utf-8", headers={"Content-Disposition": name})

    def import_tracking(self) -> HttpResponse:
        form = TrackingForm(self.request.POST, self.request.FILES)
        if not form.is_valid():
            return self.page(tracking_form=form)
        try:
            with on_disk(form.cleaned_data["file"]) as file:
                return self.done(tracking.import_tracking(file, self.actor))
        except BadFile as bad:
            return self.page(faults=bad.faults)

    def ship(self) -> HttpResponse:
        form = ShipForm(self.request.POST)
        if not form.is_valid():
            return self.page(ship_form=form)
        carrier, agreed = form.cleaned_data["carrier"], self.request.POST.get("agreed", "")
        try:
            return self.done(batches.ship(self.ids, self.actor, carrier, agreed=agreed))
        except ShopError as refusal:
            messages.error(self.request, refusal.message)
            return self.page(ship_form=form)

    def done(self, outcome: Outcome) -> HttpResponse:
        named = {*outcome.shipped, *(each.order for each in outcome.held)}
        rest = [order.pk for order in batches.gather(set(self.ids) - named).orders]
        context = {"title": _("Pack and ship"), "outcome": outcome, "rest": rest}
        return self.render("dispatched", context | {"rest_page": page_of(rest)})

    @property
    def actor(self) -> Actor:
        user: Any = self.request.user
        return Actor.staff(user)

    def render(self, name: str, context: dict[str, Any]) -> HttpResponse:
        context = admin.site.each_context(self.request) | {"opts": Order._meta} | context
        return TemplateResponse(self.request, f"admin/orders/{name}.html", context)


def _to_label(batch: batches.Batch) -> str:
    return ",".join(str(order.pk) for order in batch.orders if not order.pickup)
