"""Oscar's side of the comparisons with it."""

from decimal import Decimal
from itertools import count
from typing import Any

from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection, transaction
from oscar.apps.address.models import Country
from oscar.apps.catalogue import models as catalogue
from oscar.apps.partner.models import Partner, StockRecord

from benchmarks.speed import plain_catalogue as plain
from benchmarks.speed.browser import Browser
from benchmarks.speed.worker import Work

ADDRESS = {
    "title": "Ms",
    "first_name": "Sam",
    "last_name": "Shopper",
    "line1": "1 Market Street",
    "line4": "Leeds",
    "postcode": "LS1 6DT",
    "country": "/api/countries/GB/",
}
_serial = count()


class Customer(Browser):
    def __init__(self, lines: int = 0) -> None:
        super().__init__(User.objects.create(username=next(_serial), email="sam@example.com"))
        self.fill(lines)

    def fill(self, lines: int) -> None:
        for product in range(1, lines + 1):
            self.add(product)

    def add(self, product: int) -> None:
        url = f"/api/products/{product}/"
        self.basket = self.post("/api/basket/add-product/", url=url, quantity=1)["url"]

    def read_cart(self) -> None:
        assert len(self.get(self.get("/api/basket/")["lines"])["results"]) == 5

    def check_out(self) -> None:
        self.post("/api/checkout/", basket=self.basket, shipping_address=ADDRESS)


def stock(products: int, index: bool = True) -> None:
    call_command("migrate", verbosity=0)
    _load(products)
    connection.cursor().execute("ANALYZE")
    if index:
        call_command("rebuild_index", interactive=False, verbosity=0, batchsize=products)


def offer(products: int) -> dict[str, Work]:
    stock(products)
    guest, filled, regular = Browser(), Customer(5), Customer()
    for _ in range(20):
        regular.fill(5)
        regular.check_out()
    middle = catalogue.Product.objects.get(pk=products // 2)
    *_, fifth = plain.articles(5)
    middle_page = middle.get_absolute_url()

    def twenty(browser: Browser, path: str) -> list[Any]:
        rows = browser.get(path)["results"]
        assert len(rows) == 20
        return list(rows)

    def follow_links(rows: list[Any]) -> None:
        for row in rows:
            assert guest.get(row["price"])["incl_tax"]
            assert guest.get(row["availability"])["is_available_to_buy"]

    def catalogue_page(_: None) -> None:
        assert guest.page("/catalogue/").count('class="product_pod"') == 20

    return {
        "list": Work(lambda _: follow_links(twenty(guest, "/api/products/"))),
        "tuned list": Work(lambda _: twenty(guest, "/tuned/")),
        "product": Work(lambda _: follow_links([guest.get(f"/api/products/{middle.pk}/")])),
        "add": Work(lambda customer: customer.add(5), lambda: Customer(4)),
        "cart": Work(lambda _: filled.read_cart()),
        "checkout": Work(Customer.check_out, lambda: Customer(5)),
        "orders": Work(lambda _: twenty(regular, "/api/orders/")),
        "catalogue page": Work(catalogue_page),
        "product page": Work(lambda _: Browser().page(middle_page).index(middle.title)),
        "cart page": Work(lambda _: filled.page("/basket/").index(fifth.name)),
    }


@transaction.atomic
def _load(size: int) -> None:
    plain.picture().save("picture.jpg")
    Country.objects.create(iso_3166_1_a2="GB", printable_name="UK", is_shipping_country=True)
    kind = catalogue.ProductClass.objects.create(name="Things")
    partner = Partner.objects.create(name="Warehouse")
    categories = {name: catalogue.Category.add_root(name=name) for name in plain.CATEGORIES}
    rows: dict[Any, list[Any]] = {}
    for each in plain.articles(size):
        pk, sku, price = each.pk, each.sku, Decimal(each.cents) / 100
        texts = {"title": each.name, "slug": each.slug, "description": plain.DESCRIPTION}
        record = {"partner_sku": sku, "price": price, "num_in_stock": plain.STOCK}
        for row in (
            catalogue.Product(pk=pk, product_class=kind, upc=sku, **texts),
            catalogue.ProductCategory(product_id=pk, category=categories[each.category]),
            catalogue.ProductImage(product_id=pk, original="picture.jpg"),
            StockRecord(product_id=pk, partner=partner, **record),
        ):
            rows.setdefault(type(row), []).append(row)
    for model, made in rows.items():
        model.objects.bulk_create(made)
