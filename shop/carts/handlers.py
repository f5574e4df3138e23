from typing import Any

from django.contrib import messages
from django.dispatch import receiver
from django.http import HttpRequest

from shop.accounts.shopper import Shopper, guest_signed_in
from shop.carts import services


@receiver(guest_signed_in)
def merge_carts(guest: Shopper, customer: Shopper, request: HttpRequest, **_: Any) -> None:
    for notice in services.merge(guest, customer):
        messages.warning(request, notice, fail_silently=True)
