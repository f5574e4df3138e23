"""What a shopper waits for: in their account, or through the link in an alert's email."""

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from shop.accounts.shopper import Shopper
from shop.sales import stock_alerts
from shop.sales.models import StockAlert
from shop.storefront.pages import personal


@personal
def own(request: HttpRequest) -> HttpResponse:
    return _manage(request, stock_alerts.of(Shopper.of(request)))


@personal
def by_link(request: HttpRequest, key: str) -> HttpResponse:
    """Opening it stops nothing, since mail scanners open links."""
    return _manage(request, stock_alerts.with_key(key))


def _manage(request: HttpRequest, alerts: QuerySet[StockAlert]) -> HttpResponse:
    # Several shoppers may have asked for the same thing in one person's name.
    shown = {alert.variant_id: alert for alert in alerts}
    if request.method == "POST":
        stopped = [pk for pk in shown if request.POST.get("stop") in ("all", str(pk))]
        alerts.filter(variant__in=stopped).delete()
        messages.success(request, _("We will not email you about that."))
        return redirect(request.path)
    return render(request, "storefront/account/stock_alerts.html", {"alerts": shown.values()})
