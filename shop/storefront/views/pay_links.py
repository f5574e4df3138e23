"""Paying through a link that staff sent. It lets its holder pay, and do nothing else."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from shop.accounts.shopper import Shopper
from shop.orders import access, funds
from shop.payments.models import Payment, Status
from shop.representations.order_detail import OrderDetail
from shop.representations.orders import OrderSerializer
from shop.representations.payments import PaymentSerializer
from shop.storefront import gateway
from shop.storefront.forms.paying import PayingForm
from shop.storefront.pages import personal
from shop.storefront.submissions import posted, submit


@personal
def pay(request: HttpRequest, token: str) -> HttpResponse:
    order = access.to_pay(token)
    # Not those from a saved card, whose bank's page would spend it.
    payments = funds.payments_of(order).filter(method=None)
    form = PayingForm(posted(request))
    form.offer_to_pay_for(order, None)

    def start(shopper: Shopper) -> Payment | None:
        funds.pay_by_link(order.pk, shopper, form.chosen_source(), request.POST.get("agreed"))
        return payments.last()

    if done := submit(request, form, start):
        return gateway.onward(payments.filter(pk=done.pk or 0), request.path)
    gateway.look_up(payments)
    detail, last = OrderDetail(order.pk), payments.last()
    is_shown = last and (last.in_doubt or last.status in (Status.PENDING, Status.FAILED))
    context = {
        "order": OrderSerializer(detail).data,
        "is_due": detail.due > 0,
        "is_payable": not detail.cash_awaited,
        "is_closed": detail.is_closed,
        "has_account": bool(order.customer_id),
        "payment": PaymentSerializer(last).data if is_shown else None,
        "agreed": funds.asked_for(detail.order),
        "form": form,
    }
    return render(request, "storefront/pay.html", context)
