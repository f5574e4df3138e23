"""The admin's page for taking an order. Each sending of its form is a rehearsal, until staff
agree to the total that it shows."""

from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from unfold import widgets

from shop.accounts import addresses, emails
from shop.accounts.models import Postal, User
from shop.actions.picking import PickedField, by_variant
from shop.core import callouts, preview_etag
from shop.core.admin_actions import ActionForm
from shop.core.admin_forms import sending
from shop.core.errors import ShopError
from shop.core.models import Shop
from shop.orders import checkout, customers, phone_orders
from shop.orders.models import Order
from shop.orders.phone_orders import PhoneOrder

#: The form's field for what a refusal is about.
FIELDS = {"code": "coupons", "codes": "coupons", "variant": "items", "quantity": "items"}
FIELDS |= dict.fromkeys(["customer", "shipping_method"], "")


class PhoneOrderForm(ActionForm):
    customer = forms.IntegerField(required=False, max_value=2**62, widget=forms.HiddenInput)
    email = forms.EmailField(
        label=_("Email"),
        max_length=254,
        help_text=_("The link to pay goes here."),
        widget=widgets.UnfoldAdminEmailInputWidget,
    )
    items = PickedField(label=_("Items"), error_messages={"required": _("Add at least one item.")})
    coupons = forms.CharField(label=_("Discount code"), max_length=200, required=False)
    shipping_method = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def prepare(self) -> None:
        self.fields |= forms.fields_for_model(Order, Postal.FIELDS)

    @property
    def postal(self) -> list[forms.BoundField]:
        return [self[name] for name in Postal.FIELDS]

    def clean(self) -> None:
        try:
            self.cleaned_data |= addresses.checked(self.cleaned_data)
        except addresses.BadAddress as refusal:
            for name in refusal.faults.keys() - self.errors.keys():
                self.add_error(name, refusal.faults[name])

    @property
    def wanted(self) -> PhoneOrder:
        given = self.cleaned_data
        account = User.objects.filter(pk=given["customer"] or 0).first()
        # Another email, typed over that of the account that was chosen, is another customer.
        is_theirs = account and emails.belongs_to(account, given["email"])
        return PhoneOrder(
            by_variant(given["items"]),
            customer=given["customer"] if is_theirs else None,
            email=given["email"],
            new_address={name: given[name] for name in Postal.FIELDS},
            coupons=given["coupons"].replace(",", " ").split(),
            shipping_method=given["shipping_method"],
        )


@admin.site.admin_view
@permission_required(phone_orders.PERMISSION, raise_exception=True)
def page(request: HttpRequest) -> HttpResponse:
    sent, refused = request.POST, None
    context: dict[str, Any] = {}
    if request.method != "POST" or "for" in sent:
        form = PhoneOrderForm(None)
        form.initial = _starting_values(request, sent.get("for") or request.GET.get("for", ""))
    else:
        form = PhoneOrderForm(None, sent)
    if form.is_valid():
        by, wanted = cast(User, request.user), form.wanted
        try:
            if "agreed" in sent:
                return _placed(request, sending.once(request, lambda: _place(request, wanted)))
        except ShopError as refusal:
            refused = refusal
        try:
            context = callouts.atomic(lambda: _rehearse(by, wanted))
        except checkout.PickupOnly as refusal:
            refused, context = refusal, {"rates": refusal.rates}
        except ShopError as refusal:
            refused = refusal
        if refused:
            name = FIELDS.get(refused.field or "", refused.field)
            form.add_error(name if name in form.fields else None, refused.message)
    context |= {"title": _("New order"), "opts": Order._meta, "form": form}
    context |= admin.site.each_context(request) | sending.keys(request, refused)
    return TemplateResponse(request, "admin/orders/phone_order.html", context)


def _starting_values(request: HttpRequest, order_or_account: str) -> dict[str, Any]:
    """For a customer that staff chose, with what they had already typed."""
    typed = PhoneOrderForm(None, request.POST)
    values = {name: typed[name].data for name in ("items", "coupons")}
    values["country"] = Shop.current().country
    kind, _dash, pk = order_or_account.partition("-")
    if pk.isdecimal() and len(pk) < 18 and request.user.has_perm("accounts.view_user"):
        order = customers.order_numbered(int(pk)) if kind == customers.GUEST else None
        account = User.objects.filter(pk=pk).first() if kind == customers.ACCOUNT else None
        if found := order or account:
            usual = customers.usual_address(account, found.email)
            values |= {"customer": account and account.pk, "email": found.email}
            values |= usual.postal() if usual else {"name": found.name}
    return values


def _rehearse(by: User, wanted: PhoneOrder) -> dict[str, Any]:
    quote = phone_orders.quote(by, wanted)
    change = phone_orders.place(by, wanted)
    transaction.set_rollback(True)
    steps = change.summary
    agreed = preview_etag.fingerprint(steps)
    return {"bill": quote.bill, "rates": quote.bill.rates, "steps": steps, "agreed": agreed}


def _place(request: HttpRequest, wanted: PhoneOrder) -> int:
    change = phone_orders.place(cast(User, request.user), wanted)
    preview_etag.require(request.POST["agreed"], preview_etag.fingerprint(change.summary))
    admin.site.get_model_admin(Order).log_addition(request, change.order, str(_("New order")))
    return int(change.order.pk)


def _placed(request: HttpRequest, pk: int | None) -> HttpResponse:
    messages.success(request, _("Order %s is placed.") % pk)
    if not request.user.has_perm("orders.view_order"):
        return redirect("admin:index")
    return redirect("admin:orders_order_change", pk)
