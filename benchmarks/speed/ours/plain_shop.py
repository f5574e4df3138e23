"""Our side of the comparisons with Oscar."""

from typing import Any

from benchmarks.speed import plain_catalogue as plain
from benchmarks.speed.browser import Browser
from benchmarks.speed.ours import people, searching
from benchmarks.speed.ours.people import Customer
from benchmarks.speed.worker import Work
from shop.core import database
from shop.core.models import Shop
from shop.sales import index
from shop.sales.importing.listings import Item, Listing
from shop.sales.importing.writing import write
from shop.sales.models import Picture, Product
from shop.sales.pictures import sizes
from shop.storefront.pages import PAGE_SIZE


def offer(products: int) -> dict[str, Work]:
    database.prepare()
    _load(products)
    guest, filled = Browser(), Customer(range(1, 6))
    *_, fifth = plain.articles(5)
    middle = Product.objects.get(pk=products // 2)

    def priced(rows: list[Any], count: int) -> None:
        assert len(rows) == count and all(row["price"] and row["in_stock"] for row in rows)

    def catalogue_page(_: None) -> None:
        assert guest.page("/products/").count('class="tile"') == PAGE_SIZE

    detail, page = f"/api/v1/products/{middle.pk}/", middle.get_absolute_url()
    return {
        "list": Work(lambda _: priced(guest.get("/api/v1/products/")["results"], 20)),
        "product": Work(lambda _: priced(guest.get(detail)["variants"], 1)),
        "catalogue page": Work(catalogue_page),
        "product page": Work(lambda _: Browser().page(page).index(middle.name)),
        "cart page": Work(lambda _: filled.page("/cart/").index(fifth.name)),
        **_buying(5),
        **{f"{name} of {n}": work for n in (1, 50) for name, work in _buying(n).items()},
    }


def open_to_guests(products: int) -> bool:
    """Says whether search has its embedding model, as it would in a real shop."""
    database.prepare()
    _load(products)
    people.open_shop()
    Shop.objects.update(bank_details="Account 12345678")
    return searching.add_vectors()


def cookies(customers: int) -> list[str]:
    return [people.cookie(people.account(deposit=0)) for _ in range(customers)]


def size() -> int:
    return Product.objects.count()


def _buying(lines: int) -> dict[str, Work]:
    variants = range(1, lines + 1)
    filled, regular = Customer(variants), Customer()
    for _ in range(20):
        regular.fill(variants)
        regular.check_out()

    def read_cart(_: None) -> None:
        assert len(filled.get("/api/v1/cart/")["lines"]) == lines

    def list_orders(_: None) -> None:
        assert len(regular.get("/api/v1/orders/")["results"]) == 20

    return {
        "add": Work(lambda customer: customer.add(lines), lambda: Customer(variants[:-1])),
        "cart": Work(read_cart),
        "checkout": Work(Customer.check_out, lambda: Customer(variants)),
        "orders": Work(list_orders),
    }


def _load(products: int) -> None:
    listings = [
        Listing(
            row,
            each.slug,
            fields={"name": each.name, "description": plain.DESCRIPTION},
            categories=[(each.category,)],
            items=[
                Item(row, [], {"sku": each.sku, "regular_price": each.cents, "stock": plain.STOCK})
            ],
            whole=True,
        )
        for row, each in enumerate(plain.articles(products), 1)
    ]
    write([listings])
    largest = sizes.store(sizes.scale(plain.picture()))[0]
    ids = list(Product.objects.values_list("pk", flat=True))
    Picture.objects.bulk_create(Picture(product_id=pk, file=largest, sized=largest) for pk in ids)
    index.refresh(ids)
