"""A shop in which single things are large: a product, a cart, a tree, a coupon's uses."""

import asyncio
from functools import partial
from itertools import count
from typing import Any

from django.http import parse_cookie

from agentcore import Tool
from agentcore.drf import Caller, run_as_view, sender
from benchmarks.speed.browser import Browser
from benchmarks.speed.ours import people
from benchmarks.speed.ours.people import Customer
from benchmarks.speed.worker import Work
from chat.core import runtime, visitors
from chat.display import cards
from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.core import database
from shop.coupons.models import Coupon, Use
from shop.orders.models import Order
from shop.reviews import ratings
from shop.reviews.models import Review
from shop.sales import services
from shop.sales.models import Category, Product

API, OFFICE = "/api/v1", "/api/v1/staff"
_STOCKED = {"regular_price": 1000, "stock": 10**6}
_loop, _serial = asyncio.Runner(), count()


def offer(lines: int) -> dict[str, Work]:
    """The other things have 10 or 100 times as many parts as a cart has lines."""
    database.prepare()
    staff = Browser(people.owner())
    things = [services.create_product({"name": f"Thing {n}"}, [_STOCKED]) for n in range(lines)]
    variants = [thing.variants.get().pk for thing in things]
    groups = {
        "Variants": _product(10 * lines, staff),
        "Lines": _cart(variants, staff),
        "Categories": _categories(10 * lines, staff, things[0]),
        "Uses of a coupon": _coupon(100 * lines, variants[0], staff),
        "Reviews": _reviews(100 * lines, staff, things[1]),
    }
    return {f"{of}: {name}": work for of, each in groups.items() for name, work in each.items()}


def _product(size: int, staff: Browser) -> dict[str, Work]:
    choices = [[["Colour", f"Shade {n // 20}"], ["Size", f"{n % 20}"]] for n in range(size)]
    made = services.create_product({"name": "Shoe"}, [{"options": x, **_STOCKED} for x in choices])
    buyer, first = Customer(), made.variants.earliest("pk").pk
    return {
        "the product's page": page(buyer, made.get_absolute_url()),
        "a list that shows it": page(buyer, "/products/?q=shoe"),
        "the API": page(buyer, f"{API}/products/{made.pk}/"),
        "a tool and its card": tool(buyer.user, "products_retrieve", id=made.pk),
        "the admin's form": page(staff, f"/admin/sales/product/{made.pk}/change/"),
        "change one's price": Work(
            lambda _: staff.patch(f"{OFFICE}/variants/{first}/", regular_price=f"{next(_serial)}")
        ),
    }


def _cart(variants: list[int], staff: Browser) -> dict[str, Work]:
    def ordered() -> Customer:
        (buyer := Customer(variants)).check_out()
        return buyer

    def order_of(buyer: Customer) -> int:
        return Order.objects.get(customer=buyer.user).pk

    filled, buyer = Customer(variants), ordered()
    order = order_of(buyer)
    return {
        "the cart's page": page(filled, "/cart/"),
        "the cart as a tool and its card": tool(filled.user, "cart_retrieve"),
        "the checkout's page": page(filled, "/checkout/"),
        "check out": Work(Customer.check_out, lambda: Customer(variants)),
        "the order's page": page(buyer, f"/orders/{order}/"),
        "the order as a tool and its card": tool(buyer.user, "orders_retrieve", id=order),
        "the order in the admin": page(staff, f"/admin/orders/order/{order}/change/"),
        **{
            f"{action} the order": Work(
                partial(_act, staff, action, body), lambda: order_of(ordered())
            )
            for action, body in [("ship", {"carrier": "Post"}), ("cancel", {})]
        },
    }


def _categories(size: int, staff: Browser, thing: Product) -> dict[str, Work]:
    made: list[Category] = []
    for n in range(size):
        parent = made[n // 10 - 1] if n >= 10 else None
        made.append(Category.objects.create(name=f"Shelf {n}", slug=f"shelf-{n}", parent=parent))
    services.change_product(thing.pk, {"categories": [made[-1].pk]})
    guest = Browser()
    return {
        "a category's page": page(guest, made[-1].get_absolute_url()),
        "the API": page(guest, f"{API}/categories/"),
        "the admin's list": page(staff, "/admin/sales/category/"),
        "the admin's list of products": page(staff, "/admin/sales/product/"),
        "rename a product": Work(
            lambda _: staff.patch(f"{OFFICE}/products/{thing.pk}/", name=f"No. {next(_serial)}")
        ),
    }


def _coupon(size: int, variant: int, staff: Browser) -> dict[str, Work]:
    made = Coupon.objects.create(code="WELCOME", kind="amount", amount=100, customer_limit=1)
    Use.objects.bulk_create(Use(coupon=made, order=-n, email=f"{n}@x.example") for n in range(size))

    def buyer() -> Customer:
        coupons.apply(Shopper((one := Customer([variant])).user), [made.code])
        return one

    return {
        "the cart's page": page(buyer(), "/cart/"),
        "check out": Work(Customer.check_out, buyer),
        "the admin's list": page(staff, "/admin/coupons/coupon/"),
    }


def _reviews(size: int, staff: Browser, thing: Product) -> dict[str, Work]:
    users = User.objects.bulk_create(User(email=f"{n}@reader.example") for n in range(size))
    Review.objects.bulk_create(
        Review(product=thing, user=user, rating=1 + user.pk % 5, text="Fine. " * 30)
        for user in users
    )
    ratings.refresh([thing.pk])
    return {
        "the product's page": page(Browser(), thing.get_absolute_url()),
        "the API": page(Browser(), f"{API}/products/{thing.pk}/reviews/"),
        "the admin's list": page(staff, "/admin/reviews/review/"),
    }


def page(browser: Browser, path: str) -> Work:
    return Work(lambda _: browser.page(path))


def _act(staff: Browser, action: str, body: dict[str, Any], order: int) -> None:
    staff.post(f"{OFFICE}/orders/{order}/{action}/", **body)


def tool(user: User, name: str, **arguments: Any) -> Work:
    caller = Caller({"host": "localhost"}, parse_cookie(people.cookie(user)))
    visitor = run_as_view(
        caller, lambda request: visitors.Visitor.of(visitors.sign_in(caller, request))
    )
    tools = runtime.site().toolbox

    def call_and_draw(tool: Tool) -> None:
        result = _loop.run(tool.call(arguments, send=sender(caller, runtime.calls())))
        assert result.ok and cards.result(tool, arguments, result, visitor, tools)

    return Work(call_and_draw, lambda: tools[name])
