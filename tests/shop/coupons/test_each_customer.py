"""A limit for each customer counts a person's mailbox, however it is spelled."""

from importlib import import_module

import pytest
from django.apps import apps

from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.coupons import services
from shop.coupons.models import Use
from shop.privacy import erasure
from tests.shop import factories as make
from tests.shop.trade import refused

pytestmark = [pytest.mark.usefixtures("books"), pytest.mark.postgres]


@pytest.fixture
def once(db):
    return make.coupon("ONCE", percent=10, customer_limit=1)


def use(shopper, payment="deposit", **choices):
    carts.add(shopper, make.variant("50.00").pk, 1)
    coupons.apply(shopper, ["ONCE"])
    return make.order(shopper, {}, payment, **choices)


def use_and_leave(email):
    user = make.customer("45.00", email)
    make.deliver(use(Shopper(user)))
    erasure.erase(user)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("pat@example.com", "pat+2@example.com", True),
        ("pat+a+b@example.com", "PAT@Example.com", True),
        ("pat.lee@gmail.com", "p.atlee+x@googlemail.com", True),
        ("pat.lee@example.com", "patlee@example.com", False),
        ("pat@example.com", "pat@example.org", False),
    ],
)
def test_another_spelling_of_a_mailbox_is_the_same_customer(once, first, second, same):
    use(Shopper(make.customer(email=first)))
    assert bool(services.obstacles([once], None, second)) == same
    assert bool(services.obstacles([once], make.customer(email=second))) == same


def test_deleting_the_account_does_not_renew_it_even_under_a_new_secret_key(once, settings):
    use_and_leave("pat@example.com")
    settings.SECRET_KEY = "another key"
    assert "pat" not in str(list(Use.objects.values()))
    with refused("coupon_refused"):
        use(Shopper(make.customer(email="pat@example.com")))
    with refused("coupon_refused"):
        use(Shopper(guest="g"), "card", email="pat+2@example.com", new_address=make.ADDRESS)
    use_and_leave("sam@example.com")


def test_an_upgrade_recognises_past_uses_and_those_of_erased_accounts(once):
    use_and_leave("pat@example.com")
    use(Shopper(make.customer(email="sam+1@example.com")))
    Use.objects.filter(email="").update(email="erased-1@erased.invalid")
    Use.objects.update(mailbox="")
    import_module("shop.coupons.migrations.0003_recognise_past_uses").recognise(apps, None)
    for name, has_used in (("pat", True), ("sam", True), ("zoe", False)):
        assert bool(services.obstacles([once], None, f"{name}@example.com")) == has_used
