"""What the clerk knows without a look-up. Each word is paid for in every model request."""

from collections.abc import Iterator

from django.urls import reverse

from shop.core.models import Shop
from shop.payments import gateways
from shop.pricing.models import ShippingMethod

MOST_METHODS = 4


def about_the_shop() -> Iterator[str]:
    shop = Shop.current()
    yield f"The shop is {shop.name}. Prices are in {shop.currency}."
    if ways := [str(each.label) for each in gateways.configured() if each.is_offered()]:
        yield f"Ways to pay: {', '.join(ways)}."
    methods = list(ShippingMethod.objects.select_related("zone")[: MOST_METHODS + 1])
    if methods:
        named = "; ".join(map(_described, methods[:MOST_METHODS]))
        yield f"Delivery: {named}{'; and more' if len(methods) > MOST_METHODS else ''}."
    pages = {
        "sign up": "account_signup",
        "new password": "account_reset_password",
        "account": "account",
        "policies": "policies",
        "contact form": "contact",
    }
    yield f"Pages: {', '.join(f'{label} {reverse(name)}' for label, name in pages.items())}"


def _described(method: ShippingMethod) -> str:
    parts = [method.zone.name, "pick-up" if method.is_pickup else ""]
    if method.days:
        parts.append(f"{'-'.join(map(str, dict.fromkeys(method.days)))} working days")
    return f"{method.name} ({', '.join(filter(None, parts))})"
