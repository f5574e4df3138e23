"""Stocks a shop that another process serves. Run it through `shell`; it prints what it made."""

import json

from django.test import Client

from shop.accounts import tokens
from tests.shop import factories


def stock(cards):
    """One product, an owner, and a customer for each of Stripe's cards."""
    factories.shipping()
    factories.no_tax()
    variant = factories.variant("10.00", 100_000, name="Blue mug")
    owner, browser = factories.owner(), Client()
    browser.force_login(owner)
    buyers = []
    for card in cards:
        user = factories.customer("100000.00")
        user.saved_methods.create(gateway="stripe", reference=f"cus_1/{card}", label="Visa 4242")
        buyers.append({"email": user.email, "token": tokens.issue(user, "test")})
    session = browser.cookies["sessionid"].value
    staff = {"email": owner.email, "session": session}
    print(json.dumps({"variant": variant.pk, "buyers": buyers, "owner": staff}))
