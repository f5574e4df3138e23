"""The sandbox's payment page. Its address holds the payment's key, which cannot be guessed."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from shop.core import money
from shop.core.models import Shop
from shop.payments import gateways, sandbox
from shop.payments.models import Payment, Status

CHOICES = {"pay": sandbox.pay, "decline": sandbox.decline}


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest, key: UUID) -> HttpResponse:
    if gateways.find(sandbox.SandboxGateway.name) is None:
        raise Http404
    payment = get_object_or_404(Payment, key=key, gateway=sandbox.SandboxGateway.name)
    is_open = payment.status == Status.PENDING
    if is_open and (choice := CHOICES.get(request.POST.get("choice", ""))):
        choice(payment)
        return redirect(payment.return_path)
    context = {
        "payment": payment,
        "amount": money.display(payment.amount),
        "is_open": is_open,
        "seller": Shop.current().name,
    }
    return render(request, "sandbox/page.html", context)


urlpatterns = [path("<uuid:key>/", page, name="sandbox")]
