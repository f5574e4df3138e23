"""A shop in which one customer has something of every kind. All of it carries one mark."""

from types import SimpleNamespace

from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.core.models import Shop
from shop.coupons import services as coupons
from shop.deposits import services as deposits
from shop.orders import deliveries
from shop.payments import sandbox
from shop.refunds import requests
from shop.reviews import favourites, questions
from tests.shop import factories as make
from tests.shop.trade import by_customer, by_staff, line_ids

MARK = "private"


def build():
    Shop.current()
    Shop.objects.update(bank_details="Account 1")
    make.shipping()
    make.tax("10")
    user = make.customer(email=f"{MARK}@example.com", name=MARK)
    user.addresses.update(line1=f"1 {MARK} road")
    deposits.adjust(user, 1, f"A {MARK} note", by=None)
    sandbox.save_method(user, f"{MARK} card")
    coupons.claim(user, make.coupon(MARK.upper(), percent=10).code)
    variant = make.variant("10.00", None)
    other = make.variant("12.00", None, of=variant)
    favourites.add(user, variant.product_id)
    questions.ask(user, variant.product_id, f"A {MARK} question?")

    make.order(user, {variant: 1}, "bank_transfer")
    make.order(user, {variant: 2})
    by_staff(make.order(user, {variant: 1}), deliveries.ship, deliveries.Tracking(MARK))
    delivered = make.deliver(make.order(user, {variant: 3}))
    by_customer(delivered, requests.request_return, {line_ids(delivered)[0]: 1}, f"A {MARK} reason")
    guest = {"new_address": make.ADDRESS | {"name": MARK}, "email": f"{MARK}.guest@example.com"}
    make.order(Shopper(guest=MARK), {variant: 1}, "card", **guest)
    carts.add(Shopper(user), variant.pk, 7)
    return SimpleNamespace(user=user, variant=variant, other=other)
