"""The admin's customers: accounts and guests in one list, and each with their orders."""

from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from shop.accounts import emails, marketing
from shop.accounts.models import MarketingConsent, User
from shop.orders import customers
from shop.orders.past import finding
from shop.orders.past.finding import WithPast

PERMISSION = "accounts.view_user"
PAGE, LAST_PAGE = 50, 100_000
KINDS = {"": _("All"), customers.ACCOUNT: _("With an account"), customers.GUEST: _("Guests")}


@admin.site.admin_view
@permission_required(PERMISSION, raise_exception=True)
def listing(request: HttpRequest) -> HttpResponse:
    asked = request.GET.get("page", "")
    number = min(max(int(asked[:9]), 1), LAST_PAGE) if asked.isdecimal() else 1
    text, kind = request.GET.get("q", "")[:200].replace("\0", ""), request.GET.get("kind", "")
    rows = customers.Listing(text, kind)[(number - 1) * PAGE : number * PAGE + 1]
    context = {"title": _("Customers"), "customers": rows[:PAGE], "q": text, "kind": kind}
    context |= {"kinds": KINDS, "before": number - 1, "after": len(rows) > PAGE and number + 1}
    context |= admin.site.each_context(request)
    return TemplateResponse(request, "admin/customers/list.html", context)


@admin.site.admin_view
@permission_required(PERMISSION, raise_exception=True)
def one(request: HttpRequest, kind: str, pk: int) -> HttpResponse:
    """An account by its id, or a guest by the number of any of their orders."""
    if kind == customers.ACCOUNT:
        customer = customers.of_account(get_object_or_404(User, pk=pk))
    elif kind == customers.GUEST and (order := customers.order_numbered(pk)):
        customer = customers.of_order(order)
    else:
        raise Http404
    if request.method == "POST":
        if not request.user.has_perm("accounts.change_user"):
            raise PermissionDenied
        marketing.record(customer.email, "subscribe" in request.POST, marketing.Source.STAFF)
        return redirect(request.path)
    account = User.objects.filter(pk=customer.id or 0).first()
    past = finding.under(emails.all_of(account) if account else [customer.email])
    context = admin.site.each_context(request) | {
        "title": customer.name or customer.email,
        "customer": customer,
        "orders": WithPast(customers.orders_of(account, customer.email), past)[:PAGE],
        "consent": MarketingConsent.objects.filter(email=customer.email).first(),
        "address": customers.usual_address(account, customer.email),
    }
    return TemplateResponse(request, "admin/customers/customer.html", context)
