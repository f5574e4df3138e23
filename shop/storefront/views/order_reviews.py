"""Reviewing what an order held, for a customer and for a guest who has its link."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from shop.accounts.shopper import Shopper
from shop.orders import access
from shop.reviews import services as reviews
from shop.storefront.pages import personal
from shop.storefront.reviewing import review_form, save_or_delete
from shop.storefront.submissions import remembered


@personal
def by_link(request: HttpRequest, key: str) -> HttpResponse:
    with remembered(request) as shopper:
        return redirect("order_reviews", access.open_link(shopper, key).pk)


@personal
def page(request: HttpRequest, pk: int) -> HttpResponse:
    order = access.find(Shopper.of(request), pk)
    buyer = reviews.buyer_of(order)
    rows: list[dict[str, Any]] = []
    for product, review in reviews.reviewable(order).items():
        is_sent = request.POST.get("product") == str(product.pk)
        form = review_form(review, request.POST if is_sent else None, f"p{product.pk}")
        if is_sent and save_or_delete(request, form, buyer, product.pk):
            return redirect(request.path)
        is_locked = review and not reviews.may_change(buyer, review)
        rows.append({"product": product, "review": review, "form": None if is_locked else form})
    if request.method == "POST" and not any(row["form"] and row["form"].is_bound for row in rows):
        messages.error(request, _("That product can no longer be reviewed from this order."))
    context = {"order": order, "rows": rows, "author": reviews.draft(buyer).author}
    return render(request, "storefront/order_reviews.html", context)
