"""Buying on the pages and by chat, in a shop that speaks Spanish, with an English browser."""

import pytest
from playwright.sync_api import expect

from shop.accounts.models import User
from shop.demo import store
from shop.deposits import services as deposits
from shop.orders.models import Order
from shop.payments.models import Payment
from tests.journeys.steps import approve, open_chat, press, variant_of


@pytest.fixture(autouse=True)
def spanish(settings):
    settings.LANGUAGE_CODE = "es"


def with_a_shirt_in_the_cart(visit):
    page = visit(store.SHOPPER, variant_of("Blue Oxford Shirt").product.get_absolute_url())
    press(page.get_by_role("main"), "Añadir al carrito")
    added = page.get_by_role("dialog").filter(has_text="Blue Oxford Shirt")
    added.locator("a[href='/cart/']").click()
    expect(page.get_by_role("main")).to_contain_text("Tu carrito")
    return page


def test_a_customer_buys_on_the_pages_and_types_an_amount_with_a_comma(visit):
    page = with_a_shirt_in_the_cart(visit)
    page.goto("/checkout/")
    page.get_by_role("button", name="Realizar pedido y pagar 53,00").click()
    page.wait_for_url("/orders/*/")
    expect(page.get_by_role("main")).to_contain_text("El pedido está confirmado.")

    page.goto("/account/deposit/")
    page.get_by_label("Importe").press_sequentially("19,99")
    page.get_by_label("Transferencia bancaria").check()
    press(page, "Recargar y pagar")
    expect(page.get_by_role("main")).to_contain_text("Transfiere 19,99")
    assert Payment.objects.latest("pk").amount == 1999


def test_a_customer_buys_by_chat_with_no_model_and_types_an_amount_with_a_comma(visit):
    page = with_a_shirt_in_the_cart(visit)
    widget = open_chat(page)
    press(widget, "Mi carrito")
    press(widget, "Tramitar pedido")
    expect(widget.locator("[data-clerk-verdict=approve]")).to_have_text("Comprar ahora")
    approve(widget)
    assert Order.objects.latest("pk").total == 5300
    assert deposits.balance(User.objects.get(email=store.SHOPPER)) == 94700

    widget.get_by_label("Mensaje").fill("recargar el monedero")
    page.keyboard.press("Enter")
    widget.get_by_label("Importe").press_sequentially("19,99")
    widget.locator("select[name=payment]").last.select_option(label="Transferencia bancaria")
    press(widget, "Continuar")
    expect(widget).to_contain_text("Añadir 19,99")
    approve(widget)
    assert Payment.objects.latest("pk").amount == 1999
