"""Rules that hold for all pages, checked on every page that links lead to."""

from urllib.parse import urljoin, urlsplit

import pytest
from django.core.cache import cache
from django.db import connection
from django.template.loader import render_to_string
from django.test.utils import CaptureQueriesContext

from shop.content.models import Look, Menu, Policy, Section
from shop.content.models import Page as OwnPage
from shop.sales.models import Category, Product
from tests.shop import factories
from tests.shop.storefront.filling import MARKUP, fill
from tests.shop.storefront.visitor import Page, Visitor

PUBLIC = ("/products/", "/categories/", "/policies/", "/compare/", "/pages/own/")


def crawl(visitor, *starts):
    pages, waiting = {}, list(starts)
    while waiting:
        if (path := waiting.pop()) in pages or path.startswith(("/api/", "/admin/")):
            continue
        pages[path] = page = visitor.open(path)
        links = (urlsplit(urljoin(path, link)) for link in page.links)
        waiting += [link.path for link in links if not link.scheme]
    return pages


@pytest.fixture
def planted(shop):
    """A customer in a shop where every text is markup."""
    shop.name = shop.legal_name = shop.address = shop.bank_details = MARKUP
    shop.save()
    Policy.objects.create(title=MARKUP, slug="terms", body=MARKUP)
    user = factories.customer(name=MARKUP)
    fill(user, 1, MARKUP)
    Product.objects.update(brand=MARKUP, description=MARKUP)
    Category.objects.update(description=MARKUP)
    own = OwnPage.objects.create(title=MARKUP, handle="own", body=MARKUP)
    Look.objects.create(pk=1, announcement=MARKUP)
    Menu.objects.create(place="footer").links.create(label=MARKUP, to_page=own)
    for kind in Section.Kind:
        Section.objects.create(kind=kind, heading=MARKUP, text=MARKUP, button=MARKUP, to_page=own)
    return Visitor(user)


def test_every_page_answers_with_markup_as_text_no_inline_code_and_the_right_caching(planted):
    pages = crawl(planted, "/") | {"/products/?q": planted.open("/products/", q=MARKUP)}
    assert len(pages) > 35
    for path, page in pages.items():
        assert page.status == 200, path
        assert MARKUP in page.text, path
        assert "default-src 'self'" in page.response["Content-Security-Policy"]
        assert [tag for tag, _given in page.elements].count("h1") == 1, path
        for tag, given in page.elements:
            assert tag not in ("planted", "style"), path
            assert not [name for name in given if name == "style" or name.startswith("on")], path
            assert tag != "script" or "src" in given or "json" in given["type"], path
        caching = page.response["Cache-Control"]
        is_public = page.path == "/" or page.path.startswith(PUBLIC)
        assert ("private" if is_public else "no-store") in caching, path


def test_no_link_that_a_guest_is_shown_is_broken(planted):
    pages = crawl(Visitor(), "/")
    assert {path for path, page in pages.items() if page.status != 200} == set()
    assert "/accounts/signup/" in pages


@pytest.mark.parametrize("value", ["", "-1", "1e99", "9" * 5000, "²", "\x00", "NaN", "𝟙"])
def test_no_odd_value_breaks_a_page(buyer, shirt, value):
    order = factories.order(buyer.user, {shirt: 1})
    buyer.add(shirt)
    product = shirt.product.get_absolute_url()
    names = [
        "q",
        "page",
        "sort",
        "min_price",
        "option.Size",
        "variant",
        "reviews",
        "question",
        "request",
    ]
    for path in ["/products/", product, "/policies/", "/orders/"]:
        assert buyer.open(path, **dict.fromkeys(names, value)).status == 200
    for path in ["/products/{}/", "/categories/{}/", "/orders/{}/", "/policies/{}/"]:
        assert buyer.open(path.format(value[:40] or "x")).status == 404
    fields = "quantity variant code address payment shipping_method from_deposit amount number"
    sent = dict.fromkeys([*fields.split(), "agreed", "once", "name", "option0"], value)
    changes = [f"{order.get_absolute_url()}{name}/" for name in ("address", "pay", "swap")]
    for path in [product, "/cart/", "/checkout/", "/account/deposit/", "/orders/find/", *changes]:
        assert buyer.forge(path, do="quantity", **sent).status == 200


def queries(visitor, path):
    visitor.open(path)
    with CaptureQueriesContext(connection) as run:
        assert visitor.open(path).status == 200
    return len(run)


def test_a_page_costs_the_same_queries_for_one_row_as_for_many(shop):
    def costs(count):
        cache.clear()
        user = factories.customer()
        first, fresh, back = fill(user, count)
        paths = "/ /products/ /products/?q=thing /categories/things/ /cart/ /checkout/ /orders/ "
        paths += "/invoices/ /returns/ /coupons/ /account/ /account/deposit/ /account/favourites/ "
        paths += "/account/addresses/ /account/payment-methods/ /account/tokens/"
        own = {
            "product": first.product.get_absolute_url(),
            "related": f"{first.product.get_absolute_url()}related/",
            "order": fresh.get_absolute_url(),
            "swap": f"{fresh.get_absolute_url()}swap/",
            "returned order": back.get_absolute_url(),
            "exchange": f"{back.get_absolute_url()}exchange/",
            "invoice": back.documents.get().get_absolute_url(),
        }
        visitor = Visitor(user)
        return {k: queries(visitor, v) for k, v in ({p: p for p in paths.split()} | own).items()}

    factories.variant()  # Like the others, so that even the first has a similar product.
    one = costs(1)
    assert costs(12) == one
    assert max(one[path] for path in ["/", "/products/", "/orders/"]) <= 6
    # These two ask the search index first.
    assert one["/categories/things/"] <= 7
    assert one["/products/?q=thing"] <= 11


@pytest.mark.parametrize("template", ["400.html", "403_csrf.html", "500.html"])
def test_the_last_error_pages_need_neither_a_request_nor_the_database(template):
    assert "Back to the shop" in Page(render_to_string(template)).text
