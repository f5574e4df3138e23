"""Rows for tests, made through the services wherever a rule is involved. Amounts are decimals."""

from decimal import Decimal
from itertools import count

from shop.accounts import services as accounts
from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.core.models import Shop
from shop.core.money import from_decimal
from shop.coupons.models import Coupon
from shop.deposits import services as deposits
from shop.orders import checkout, deliveries
from shop.orders.changes import Actor, changing
from shop.pricing.models import ShippingMethod, ShippingZone, TaxRate
from shop.sales import index, stock
from shop.sales.models import Product, TaxClass

ADDRESS = {
    "name": "Sam Shopper",
    "line1": "1 Main Street",
    "city": "Portland",
    "region": "OR",
    "postcode": "97201",
    "country": "US",
}
UNTIL_TOLD = "Everywhere"
serial = count(1)


def customer(deposit="1000.00", email=None, **fields):
    """A customer with a default address and a deposit."""
    user = User.objects.create_user(email or f"customer{next(serial)}@example.com", **fields)
    accounts.save_address(user, ADDRESS)
    free_shipping()
    if from_decimal(deposit):
        deposits.adjust(user, from_decimal(deposit), "Opening balance", by=None)
    return user


def owner():
    return User.objects.create_superuser(f"owner{next(serial)}@example.com")


def variant(price="50.00", in_stock=100, *, of=None, name=None, categories=(), **fields):
    """A variant of a new product or, with `of`, one more of that variant's product."""
    number = next(serial)
    free_shipping()
    if of:
        product = of.product
        fields.setdefault("options", [["Size", f"No. {number}"]])
    else:
        product = Product.objects.create(
            handle=f"thing-{number}",
            name=name or f"Thing {number}",
            tax_class=_listed(fields.pop("tax_class", "standard")),
        )
        product.categories.set(categories)
    made = product.variants.create(regular_price=from_decimal(price), **fields)
    stock.count({made.pk: in_stock})
    index.refresh([product.pk])
    made.refresh_from_db()
    return made


def coupon(code, *, percent=None, **fields):
    """A percent coupon, an `amount` coupon or, with neither, free shipping."""
    amounts = {"amount", "cap", "minimum_spend"}
    fields = {
        key: from_decimal(value) if key in amounts else value for key, value in fields.items()
    }
    scopes = {key: fields.pop(key) for key in list(fields) if isinstance(fields[key], list)}
    kind = "percent" if percent else "amount" if "amount" in fields else "free_shipping"
    kind = "buy_get" if "buy_quantity" in fields else kind
    made = Coupon.objects.create(
        code=code, kind=kind, percent=percent and Decimal(percent), **fields
    )
    for name, rows in scopes.items():
        getattr(made, name).set(rows)
    return made


def automatic(name, **terms):
    return coupon(f"AUTO-{next(serial)}", name=name, is_automatic=True, **terms)


def buy_get(buy, get, percent=100):
    """The terms of a `coupon` or an `automatic` discount."""
    return {"buy_quantity": buy, "get_quantity": get, "percent": percent}


def free_shipping():
    """A shop with products or customers ships free everywhere, until `shipping` says otherwise."""
    if not ShippingZone.objects.exists():
        ShippingZone.objects.create(name=UNTIL_TOLD).methods.create(name="Standard delivery")


def shipping(price="5.00", name="Standard", countries=("US",), regions="", postcodes="", **fields):
    ShippingZone.objects.filter(name=UNTIL_TOLD).delete()
    zone = ShippingZone.objects.create(
        name=name, countries=list(countries), regions=regions, postcodes=postcodes
    )
    amounts = {"per_kg", "free_above"}
    fields = {
        key: from_decimal(value) if key in amounts else value for key, value in fields.items()
    }
    return ShippingMethod.objects.create(zone=zone, name=name, price=from_decimal(price), **fields)


def tax(percent, country="US", tax_class="standard", **fields):
    return TaxRate.objects.create(
        country=country, percent=Decimal(percent), tax_class=_listed(tax_class), **fields
    )


def no_tax():
    """Outside the demo, a shop takes no order until its tax is decided."""
    Shop.objects.filter(pk=Shop.current().pk).update(charges_no_tax=True)


def _listed(tax_class):
    return TaxClass.objects.get_or_create(name=tax_class)[0].name


def order(user, quantities, payment="deposit", **choices):
    """Buy {variant: quantity}."""
    shopper = user if isinstance(user, Shopper) else Shopper(user)
    for each, quantity in quantities.items():
        carts.add(shopper, each.pk, quantity)
    placed = checkout.place(shopper, checkout.Choices(payment=payment, **choices))
    placed.refresh_from_db()
    return placed


def deliver(placed):
    """Ship all that is left of an order, and have it arrive."""
    with changing(placed.pk, Actor.staff(None)) as change:
        parcel = deliveries.ship(change, deliveries.Tracking("Post", "TRACK1"))
        deliveries.track(change, parcel.pk, parcel.Status.DELIVERED)
    placed.refresh_from_db()
    return placed
