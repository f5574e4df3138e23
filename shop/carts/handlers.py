from typing import Any

from django.contrib import messages
from django.contrib.auth.signals import user_logged_out
from django.dispatch import receiver
from django.http import HttpRequest
from django.urls import reverse

from shop.accounts.models import User
from shop.accounts.shopper import Shopper, guest_signed_in
from shop.carts import services


@receiver(guest_signed_in)
def merge_carts(guest: Shopper, customer: Shopper, request: HttpRequest, **_: Any) -> None:
    at_checkout = request.POST.get("next") == reverse("checkout")
    for notice in services.merge(guest, customer, at_checkout=at_checkout):
        messages.warning(request, notice, fail_silently=True)


@receiver(user_logged_out)
def forget_draft(user: User | None, **_: Any) -> None:
    if user:
        services.forget_draft(Shopper(user))
