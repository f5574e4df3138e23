"""Orders, their documents and their returns, for customers and for guests who hold the link."""

from itertools import groupby

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from shop.accounts.shopper import Shopper
from shop.actions import Action, offered, registered
from shop.core.errors import NotFound, ShopError
from shop.orders import access, funds
from shop.orders.changes import Actor
from shop.orders.models import Order
from shop.orders.past.finding import IsPast
from shop.orders.reorder import reorder as put_in_cart
from shop.orders.reorder import restore_cart
from shop.payments.models import Payment
from shop.refunds.models import Return
from shop.representations.order_detail import RETURN_ROWS, OrderDetail
from shop.representations.order_lists import InvoiceSerializer, invoices_of, listed
from shop.representations.orders import OrderSerializer, OrderSummarySerializer, ReturnSerializer
from shop.storefront import gateway
from shop.storefront.forms.changing import ChangeForm
from shop.storefront.forms.orders import FindOrderForm
from shop.storefront.pages import paginate, personal
from shop.storefront.submissions import once, posted, refusals_on, remembered, submit
from shop.storefront.unsent import is_background


@personal
def order_list(request: HttpRequest) -> HttpResponse:
    page = paginate(request, listed(Shopper.of(request)))
    context = {"page_obj": page, "orders": OrderSummarySerializer(page.rows, many=True).data}
    return render(request, "storefront/account/orders.html", context)


@personal
def return_list(request: HttpRequest) -> HttpResponse:
    own = Return.objects.filter(order__in=access.orders_of(Shopper.of(request)))
    page = paginate(request, own.prefetch_related(*RETURN_ROWS))
    context = {"page_obj": page, "returns": ReturnSerializer(page.rows, many=True).data}
    return render(request, "storefront/account/returns.html", context)


@personal
def invoice_list(request: HttpRequest) -> HttpResponse:
    page = paginate(request, invoices_of(Shopper.of(request)))
    context = {"page_obj": page, "invoices": InvoiceSerializer(page.rows, many=True).data}
    return render(request, "storefront/account/invoices.html", context)


@personal
def order(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        gateway.look_up(funds.payments_of(access.find(Shopper.of(request), pk)))
    except IsPast as past:
        shown = {"past": past.order, "order": OrderSummarySerializer(past.order).data}
        return render(request, "storefront/past_order.html", shown)
    detail = OrderDetail(pk)
    gateway.thank_if_paid(request, detail.order)
    data = OrderSerializer(detail).data
    # What one person did within a minute reads as one entry.
    runs = groupby(data["history"], lambda event: (event["by"], event["created"][:16]))
    context = {"order": data, "lines": data["lines"], "history": [list(run) for _key, run in runs]}
    context |= {"actions": offered(detail.order, data["can"]), "metadata": detail.order.metadata}
    return render(request, "storefront/order.html", context)


@personal
def change(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    """A form, then a review of what it would do, then the change."""
    shopper = Shopper.of(request)
    order = access.find(shopper, pk)
    action, row = _action_at(name, order, request.GET.get("request"))
    form, actor = ChangeForm(posted(request), action, order, row), Actor.customer(shopper)
    agreed, payments = request.POST.get("agreed"), funds.payments_of(order)

    def make(_shopper: Shopper) -> Payment | None:
        """Returns the payment that the change started, if any."""
        earlier = list(payments.values_list("pk", flat=True))
        action.run(row, actor, form.values, agreed=agreed)
        return payments.exclude(pk__in=earlier).last()

    if agreed and (done := submit(request, form, make)):
        started = payments.filter(pk=done.pk or 0)
        if not gateway.is_unfinished(started.first()):
            messages.success(request, _("Done. The order’s history below has the details."))
        return gateway.onward(started, order.get_absolute_url())
    review = None
    if is_background(request):
        # Another country was chosen, and the page wants its fields.
        form.errors.clear()
    elif form.is_filled_in and "edit" not in request.POST:
        with refusals_on(form):
            review = action.run(row, actor, form.values, rehearse=True)
    context = {
        "order": order,
        "action": action,
        "form": form,
        "review": review,
        "intro": action.explain(row),
        "is_offered": action.is_offered(row),
        "here": request.path if row is order else f"{request.path}?request={row.pk}",
    }
    return render(request, "storefront/order_change.html", context)


def _action_at(name: str, order: Order, wanted: str | None) -> tuple[Action, Order | Return]:
    """A return's action is at `ROUTE-return`, for the one `wanted` or else the latest it fits."""
    for action in registered(Order):
        if name == action.route:
            return action, order
    for action in registered(Return):
        rows = [each for each in order.returns.all() if wanted in (None, str(each.pk))]
        if name == f"{action.route}-return" and rows:
            return action, next(filter(action.is_offered, rows), rows[0])
    raise NotFound(_("We can’t find that page."))


@personal
@require_POST
def reorder(request: HttpRequest, pk: int) -> HttpResponse:
    def fill(shopper: Shopper) -> None:
        for notice in put_in_cart(shopper, access.find(shopper, pk)):
            messages.warning(request, notice)

    once(request, fill)
    return redirect("cart")


@personal
@require_POST
def back_to_cart(request: HttpRequest, pk: int) -> HttpResponse:
    # It may have been paid in another tab, with no word from the gateway yet.
    gateway.look_up(funds.payments_of(access.find(Shopper.of(request), pk)))

    def refill(shopper: Shopper) -> None:
        for notice in restore_cart(shopper, pk):
            messages.warning(request, notice)
        messages.info(request, _("Order %s is cancelled. Here is your cart again.") % pk)

    try:
        once(request, refill)
    except ShopError as refusal:
        messages.warning(request, refusal.message)
        return redirect("order", pk)
    return redirect("cart")


@personal
def document(request: HttpRequest, pk: int, document_pk: int) -> HttpResponse:
    order = access.find(Shopper.of(request), pk)
    if not (found := order.documents.filter(pk=document_pk).first()):
        raise NotFound(_("This order has no such document."))
    return render(request, "storefront/document.html", {"document": found})


@personal
def open_link(request: HttpRequest, key: str) -> HttpResponse:
    """Redirects, so that the secret leaves the address bar."""
    with remembered(request) as shopper:
        return redirect(access.open_link(shopper, key))


@personal
def find(request: HttpRequest) -> HttpResponse:
    form = FindOrderForm(posted(request))
    if submit(request, form, lambda shopper: access.send_link(shopper, **form.cleaned_data)):
        sent = _("If that order was placed with that email, its link is on its way.")
        messages.success(request, sent)
        return redirect("find_order")
    return render(request, "storefront/find_order.html", {"form": form})
