"""A shop whose LANGUAGE_CODE is Spanish."""

import re

import pytest
from django.core import mail
from django.core.exceptions import ValidationError
from django.utils import translation

from chat.core import runtime
from shop.core.fields import MoneyInput
from shop.core.models import Shop
from shop.pricing.models import TaxRate
from tests.shop import factories
from tests.shop.backoffice import rows
from tests.shop.backoffice.test_pages import pages
from tests.shop.storefront.filling import fill
from tests.shop.storefront.test_every_page import crawl
from tests.shop.storefront.visitor import Visitor

FOR_PEOPLE = ("data-too-large", "aria-label", "title", "data-tip", "content", "srcset", "d")


@pytest.fixture
def spanish(settings):
    settings.LANGUAGE_CODE = "es"
    settings.SHOP_CURRENCY = "EUR"


def numbers_with_commas(html):
    """In attributes that a program reads."""
    return [
        tag
        for tag in re.findall(r"<[a-z][^>]*>", html)
        for name, value in re.findall(r'([\w-]+)="([^"]*)"', tag)
        if name not in FOR_PEOPLE and re.search(r"\d[,\xa0]\d", value)
        if not (name == "value" and 'type="text"' in tag)
    ]


@pytest.mark.parametrize(
    ("language", "typed", "units"),
    [
        ("es", "19,99", 1999),
        ("es", "19.99", 1999),
        ("es", "1.000", 100_000),
        ("es", " 1.234,5 ", 123_450),
        ("es", "1 234,50", 123_450),
        ("es", "1,234.50", None),
        ("es", "1,000", None),
        ("es", "12.34,5", None),
        ("es-mx", "1,234.50", 123_450),
        ("en-us", "1,234.50", 123_450),
        ("en-us", "19,99", None),
        ("en-us", ".", None),
    ],
)
def test_an_amount_is_read_as_the_language_writes_it_or_refused(language, typed, units):
    with translation.override(language):
        if units is None:
            with pytest.raises(ValidationError):
                MoneyInput().clean(typed)
        else:
            assert MoneyInput().clean(typed) == units


@pytest.mark.parametrize("language", ["en-us", "es", "fr", "de-ch", "ar", "hi"])
@pytest.mark.parametrize("currency", ["EUR", "JPY", "KWD"])
def test_an_amount_that_a_form_shows_comes_back_the_same(settings, language, currency):
    settings.SHOP_CURRENCY = currency
    with translation.override(language):
        field = MoneyInput()
        for units in (0, 5, 1000, 1999, 123_456_789):
            shown = field.prepare_value(units)
            assert (field.clean(shown), field.has_changed(units, shown)) == (units, False)


def test_every_page_opens_in_spanish_with_numbers_for_programs_left_plain(db, spanish):
    factories.shipping("5.00")
    Shop.objects.filter(pk=Shop.current().pk).update(bank_details="ES00 0000")
    user = factories.customer()
    fill(user, 1, "Cosa")
    found = crawl(Visitor(user), "/")
    for path, page in found.items():
        assert (page.status, numbers_with_commas(page.html)) == (200, []), path
        assert "Saltar al contenido" in page.text or "/documents/" in path, path
    assert re.search(r"\d de [a-z]+ de 20\d\d", found["/orders/"].text)
    assert re.search(r"\d,00 €", found["/orders/"].text)


def test_the_admin_opens_in_spanish_and_takes_a_decimal_comma(db, client, spanish):
    client.force_login(factories.owner())
    for path in pages(rows.fill()):
        response = client.get(path, follow=True)
        assert (response.status_code, numbers_with_commas(response.text)) == (200, []), path
    assert "Compra mínima" in client.get("/admin/coupons/coupon/add/").text
    assert "Puede ver los pedidos" in client.get("/admin/auth/group/add/").text

    rate = {"country": "ES", "tax_class": "exempt", "percent": "7,25"}
    assert client.post("/admin/pricing/taxrate/add/", rate).status_code == 302
    assert str(TaxRate.objects.get(country="ES").percent) == "7.2500"


def test_an_orders_email_is_in_spanish(db, spanish, later):
    factories.shipping("5.00")
    user = factories.customer()
    factories.order(user, {factories.variant("19.99"): 1})
    later()
    [receipt] = [each for each in mail.outbox if each.to == [user.email]]
    assert "Gracias por tu pedido." in receipt.body and "24,99\xa0€ (Monedero)" in receipt.body
    assert 'lang="es"' in receipt.alternatives[0].content


def test_the_api_keeps_its_document_and_its_numbers_whatever_the_language(api, settings):
    product = factories.variant("1019.99").product
    english = api().get("/api/schema/", {"format": "json"}).content
    settings.LANGUAGE_CODE = "es"
    assert api().get("/api/schema/", {"format": "json"}).content == english
    assert api().get(f"/api/v1/products/{product.pk}/").data["variants"][0]["price"] == "1019.99"


def test_a_model_reads_the_same_tools_and_a_person_reads_their_titles_in_spanish(settings):
    english = runtime.site().toolbox
    settings.LANGUAGE_CODE = "es"
    spanish = runtime.site().toolbox
    assert [(t.description, t.parameters) for t in spanish] == [
        (t.description, t.parameters) for t in english
    ]
    checkout = spanish.get("orders_create")
    assert (checkout.title, checkout.hints["approve"]) == (
        "Tramitar pedido",
        "Comprar ahora",
    )
    for words, name in {"mis devoluciones": "returns_list", "mis pedidos": "orders_list"}.items():
        assert runtime.router(for_staff=False).route(words).tool.name == name
