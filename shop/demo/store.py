"""The demo shop: its seller, its people, its policies, and how it ships and taxes."""

import secrets
from decimal import Decimal
from pathlib import Path

from django.db import transaction

from shop.accounts import emails
from shop.accounts import services as accounts
from shop.accounts.models import User
from shop.content.models import Policy
from shop.core.models import Shop
from shop.core.money import from_decimal
from shop.coupons.models import Coupon
from shop.demo import catalogue, storefront
from shop.deposits import services as deposits
from shop.pricing.models import ShippingZone, TaxRate

SHOPPER, FRIEND, OWNER = "shopper@example.com", "friend@example.com", "owner@example.com"


@transaction.atomic
def load() -> dict[str, str]:
    """Fill a new shop, and return its users' passwords by email."""
    _seller()
    catalogue.load()
    _shipping_and_tax()
    _coupons()
    _policies()
    storefront.load()
    passwords = {email: secrets.token_urlsafe(9) for email in (SHOPPER, FRIEND, OWNER)}
    _customer(
        SHOPPER, passwords[SHOPPER], "Demo Shopper", "12 Alder Lane", "Portland", "OR", "97205"
    )
    _customer(FRIEND, passwords[FRIEND], "Demo Friend", "48 Cedar Road", "Oakland", "CA", "94607")
    emails.verify_main(User.objects.create_superuser(OWNER, passwords[OWNER], name="Demo Owner"))
    return passwords


def _seller() -> None:
    shop = Shop.current()
    shop.is_demo = True
    shop.name = "Shopclerk General Store"
    shop.legal_name = "Shopclerk General Store (demo)"
    shop.address = "1 Market Square\nPortland, OR 97201\nUnited States"
    shop.country = "US"
    shop.tax_number = "DEMO-000000"
    shop.email = OWNER
    shop.bank_details = "Demo Bank, account 0000 0000. This is play money: send nothing."
    shop.save()


def _customer(
    email: str, password: str, name: str, street: str, city: str, region: str, postcode: str
) -> None:
    user = User.objects.create_user(email, password, name=name)
    emails.verify_main(user)
    place = {"line1": street, "city": city, "region": region, "postcode": postcode}
    accounts.save_address(user, {"name": name, "country": "US", **place})
    deposits.adjust(user, from_decimal(1000), "Welcome to the demo", by=None)


def _shipping_and_tax() -> None:
    home = ShippingZone.objects.create(name="United States", countries="US")
    home.methods.create(
        name="Standard, 3 to 5 days",
        price=from_decimal(5),
        free_above=from_decimal(75),
        min_days=3,
        max_days=5,
    )
    home.methods.create(name="Express, 1 to 2 days", price=from_decimal(15), min_days=1, max_days=2)
    abroad = ShippingZone.objects.create(name="Rest of the world")
    abroad.methods.create(
        name="International, 7 to 14 days",
        price=from_decimal(12),
        per_kg=from_decimal(4),
        min_days=7,
        max_days=14,
    )
    for region, percent in [("CA", "7.25"), ("NY", "4"), ("WA", "6.5")]:
        TaxRate.objects.create(country="US", region=region, percent=Decimal(percent))


def _coupons() -> None:
    Coupon.objects.create(
        code="WELCOME10",
        kind=Coupon.Kind.PERCENT,
        percent=10,
        cap=from_decimal(20),
        customer_limit=1,
        stackable=True,
        is_public=True,
    )
    Coupon.objects.create(
        code="FREESHIP", kind=Coupon.Kind.FREE_SHIPPING, stackable=True, is_public=True
    )
    Coupon.objects.create(
        code="SAVE25",
        kind=Coupon.Kind.AMOUNT,
        amount=from_decimal(25),
        minimum_spend=from_decimal(150),
        is_public=True,
    )


def _policies() -> None:
    for path in sorted(Path(__file__).with_name("policies").glob("*.md")):
        title, _, body = path.read_text(encoding="utf-8").partition("\n")
        Policy.objects.create(slug=path.stem, title=title.removeprefix("# "), body=body.strip())
