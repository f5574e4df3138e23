"""What people read in a shop of the made-up catalogue, through each of its interfaces."""

from collections.abc import Callable
from datetime import date, timedelta
from functools import partial

from django.utils import timezone

from benchmarks.speed.browser import Browser
from benchmarks.speed.made_up_catalogue import RARE
from benchmarks.speed.ours import past_orders, people
from benchmarks.speed.worker import Work
from shop.discovery import purchases
from shop.orders.models import Order
from shop.sales.models import Category


def load_orders(count: int) -> None:
    past_orders.load(count)
    purchases.catch_up()


def offer() -> dict[str, Work]:
    order = Order.objects.all()[Order.objects.count() // 2]
    assert order.customer
    guest, customer, staff = Browser(), Browser(order.customer), Browser(people.owner())
    filled = people.Customer(range(1, 6))
    lamps = Category.objects.get(name="Lamp").slug
    part = order.email[:12]
    api, office = "/api/v1", "/api/v1/staff"
    year: date = timezone.localdate() - timedelta(days=364)
    reads: dict[str, tuple[Browser, str]] = {
        "Page: home": (guest, "/"),
        "Page: all products": (guest, "/products/"),
        "Page: a category, by price": (guest, f"/categories/{lamps}/?sort=price"),
        "Page: suggestions for two letters": (guest, "/suggestions/?q=la"),
        "Page: a product": (customer, "/products/item-51/"),
        "Page: the cart": (filled, "/cart/"),
        "Page: the checkout": (filled, "/checkout/"),
        "Page: my orders": (customer, "/orders/"),
        "Page: an order": (customer, order.get_absolute_url()),
        "API: products": (guest, f"{api}/products/"),
        "API: products in stock, by price": (guest, f"{api}/products/?sort=price&in_stock=true"),
        "API: products by name, page 20": (guest, f"{api}/products/?sort=name&page=20"),
        "API: best sellers": (guest, f"{api}/products/?sort=best_selling"),
        "API: a category, by rating": (guest, f"{api}/products/?category={lamps}&sort=rating"),
        "API: a category, size and price": (
            guest,
            f"{api}/products/?category={lamps}&options=Size: M&max_price=50",
        ),
        "API: a product": (guest, f"{api}/products/52/"),
        "API: my orders": (customer, f"{api}/orders/"),
        "API: an order": (customer, f"{api}/orders/{order.pk}/"),
        "Staff API: orders": (staff, f"{office}/orders/"),
        "Staff API: orders to ship": (staff, f"{office}/orders/?status=to_ship"),
        "Staff API: an order by number": (staff, f"{office}/orders/?q={order.pk}"),
        "Staff API: orders by email": (staff, f"{office}/orders/?q={order.email}"),
        "Staff API: orders by part of an email": (staff, f"{office}/orders/?q={part}"),
        "Staff API: a customer by email": (staff, f"{office}/customers/?q={order.email}"),
        "Staff API: customers by part of an email": (staff, f"{office}/customers/?q={part}"),
        "Staff API: a product search": (staff, f"{office}/products/?q={RARE}"),
        "Staff API: drafts": (staff, f"{office}/products/?status=draft"),
        "Staff API: transfers awaited": (staff, f"{office}/transfers/"),
        "Staff API: low stock": (staff, f"{office}/reports/low-stock/"),
        "Admin: orders": (staff, "/admin/orders/order/"),
        "Admin: orders by email": (staff, f"/admin/orders/order/?q={order.email}"),
        "Admin: orders by part of an email": (staff, f"/admin/orders/order/?q={part}"),
        "Admin: an order": (staff, f"/admin/orders/order/{order.pk}/change/"),
        "Admin: products": (staff, "/admin/sales/product/"),
        "Admin: a product": (staff, "/admin/sales/product/52/change/"),
        "Admin: customers": (staff, "/admin/accounts/user/"),
        "Admin: payments": (staff, "/admin/payments/payment/"),
        "Admin: payments by part of an email": (staff, f"/admin/payments/payment/?q={part}"),
        "Admin: invoices by part of an email": (staff, f"/admin/orders/document/?q={part}"),
        "Admin: the dashboard, over 30 days": (staff, "/admin/"),
        "Staff API: a year's revenue": (staff, f"{office}/reports/revenue/?start={year}"),
        "Staff API: a year's tax": (staff, f"{office}/reports/tax/?start={year}"),
        "Admin: orders sorted by name": (staff, "/admin/orders/order/?o=3"),
        "Staff API: 30 days' best sellers": (staff, f"{office}/reports/best-sellers/"),
        "Admin: the dashboard, over a year": (staff, f"/admin/?start={year}"),
        "Staff API: a year's best sellers": (
            staff,
            f"{office}/reports/best-sellers/?start={year}",
        ),
    }
    for name, (browser, path) in reads.items():
        if "API" in name and "q=" in path:
            assert browser.get(path)["results"], f"{name} finds nothing."
    buyer: Callable[[], people.Customer] = partial(people.Customer, range(1, 6))
    return {
        **{name: Work(partial(_read, *read)) for name, read in reads.items()},
        "API: check out 5 lines": Work(people.Customer.check_out, buyer),
    }


def _read(browser: Browser, path: str, _: None) -> None:
    browser.page(path)
