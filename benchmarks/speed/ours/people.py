"""Customers and staff of a benchmark's shop."""

import secrets
from collections.abc import Iterable

from django.conf import settings
from django.test import Client

from benchmarks.speed.browser import Browser
from benchmarks.speed.plain_catalogue import ADDRESS
from shop.accounts import services as accounts
from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.core import money
from shop.core.models import Shop
from shop.deposits import services as deposits
from shop.pricing.models import ShippingZone


def open_shop() -> None:
    if not ShippingZone.objects.exists():
        ShippingZone.objects.create(name="Everywhere").methods.create(name="Standard delivery")
    Shop.objects.filter(pk=Shop.current().pk).update(charges_no_tax=True)


def account(*, deposit: int = 1_000_000) -> User:
    """A customer, whom the shop ships to."""
    open_shop()
    user = User.objects.create_user(f"{secrets.token_hex(6)}@example.com")
    accounts.save_address(user, ADDRESS)
    if deposit:
        deposits.adjust(user, money.from_decimal(deposit), "Opening balance", by=None)
    return user


def owner() -> User:
    return User.objects.create_superuser(f"{secrets.token_hex(6)}@example.com")


def cookie(user: User) -> str:
    """The Cookie header of a browser in which the user has signed in."""
    (client := Client()).force_login(user)
    return f"{settings.SESSION_COOKIE_NAME}={client.session.session_key}"


class Customer(Browser):
    def __init__(self, variants: Iterable[int] = ()) -> None:
        self.user = account()
        super().__init__(self.user)
        self.fill(variants)

    def fill(self, variants: Iterable[int]) -> None:
        carts.add_what_fits(Shopper(self.user), dict.fromkeys(variants, 1))

    def add(self, variant: int) -> None:
        self.post("/api/v1/cart/items/", variant=variant, quantity=1)

    def check_out(self) -> None:
        order = self.post("/api/v1/orders/", payment="deposit", new_address=ADDRESS)
        assert order["status"] == "confirmed"
