"""Staff on a phone, with a slow connection, a Back button and more than one tab."""

import json
from datetime import timedelta
from io import BytesIO

from django.utils import timezone
from PIL import Image
from playwright.sync_api import expect

from shop.deposits import services as deposits
from shop.sales.models import Product
from tests.journeys.steps import bought, press, variant_of
from tests.shop import factories

OWNER = "owner@example.com"


def save(page, button="Save"):
    with page.expect_navigation():
        press(page, button)


def product_page(variant):
    return f"/admin/sales/product/{variant.product_id}/change/"


def test_an_action_sent_again_after_back_acts_once_and_a_new_one_acts_again(phone):
    user = factories.customer()
    order = bought(user.email, "Canvas Market Tote")
    page = phone(OWNER)
    actions = [
        (f"/admin/orders/order/{order.pk}/do/refund/", "Refund"),
        (f"/admin/accounts/user/{user.pk}/do/adjust/", "Adjust deposit"),
    ]
    for path, button in actions:
        before = deposits.balance(user)
        for times in (1, 2):
            page.goto(path)
            page.fill("[name=amount]", "$3")
            page.fill("[name=reason]", "Scratched")
            save(page, button)
            page.go_back()
            expect(page.locator("[name=amount]")).to_have_value("$3")
            save(page, button)
            expect(page.get_by_text("That form was sent twice")).to_be_visible()
            assert deposits.balance(user) == before + 300 * times


def test_a_new_product_keeps_its_pictures_through_an_error_and_is_added_once(phone):
    page = phone(OWNER, "/admin/sales/product/add/")
    page.fill("[name=name]", "Jug")
    page.fill("[name=variants-0-regular_price]", "€5")
    Image.new("RGB", (40, 40), "red").save(photo := BytesIO(), "PNG")
    for number in range(2):
        page.locator("#pictures-group .add-row").last.click()
        file = {"name": f"jug{number}.png", "mimeType": "image/png", "buffer": photo.getvalue()}
        page.set_input_files(f"[name=pictures-{number}-file]", file)
    save(page)
    expect(page.get_by_text("is not an amount in USD")).to_be_in_viewport()
    expect(page.get_by_label("Upload jug1.png when saving")).to_be_checked()

    page.fill("[name=variants-0-regular_price]", "$5")
    page.get_by_role("button", name="Save", exact=True).dblclick(delay=60)
    expect(page.get_by_text("was added successfully")).to_be_visible(timeout=30_000)

    jug = Product.objects.get(name="Jug")
    assert (jug.variants.get().price, jug.pictures.exclude(file="").count()) == (500, 2)


def test_two_tabs_and_back_overwrite_nothing(phone):
    tote = variant_of("Canvas Market Tote")
    first, second = phone(OWNER, product_page(tote)), phone(OWNER, product_page(tote))
    first.fill("[name=variants-0-regular_price]", "61")
    first.fill("[name=variants-0-counted]", "10")
    save(first)
    second.fill("[name=brand]", "Flax")
    save(second)
    factories.order(factories.customer(), {tote: 2})

    first.go_back()
    expect(first.locator("[name=variants-0-counted]")).to_have_value("8")
    first.fill("[name=tags]", "bag")
    save(first)

    tote = variant_of("Canvas Market Tote")
    assert (tote.price, tote.stock, tote.product.brand, tote.product.tags) == (
        6100,
        8,
        "Flax",
        "bag",
    )


def test_what_was_typed_outlives_the_session(phone, demo):
    tote = variant_of("Canvas Market Tote")
    page = phone(OWNER, product_page(tote))
    page.fill("[name=brand]", "Flax")
    page.context.clear_cookies()
    save(page)
    page.fill("[name=login]", OWNER)
    page.fill("[name=password]", demo[OWNER])
    page.keyboard.press("Enter")

    expect(page.get_by_text("Your session had ended")).to_be_in_viewport()
    expect(page.locator("[name=brand]")).to_have_value("Flax")
    save(page)
    assert variant_of("Canvas Market Tote").product.brand == "Flax"


def test_a_product_form_says_what_would_not_work_and_keeps_text_as_typed(phone):
    sale = {"sale_price": 4000, "sale_ends": timezone.now() - timedelta(days=1)}
    lamp = factories.variant(name="Old Lamp", **sale)
    page = phone(OWNER, product_page(lamp))
    press(page, "Edit as HTML")
    page.fill("[name=description]", "Brass & oak\n\nOne bulb")
    page.select_option("[name=tax_class]", "exempt")
    page.fill("[name=variants-0-options]", "Size: S, M, L")
    page.fill("[name=variants-0-sale_price]", "45")
    save(page)
    expect(page.get_by_text("looks like several values")).to_be_in_viewport()
    page.fill("[name=variants-0-options]", "Size: S")
    save(page)
    expect(page.get_by_text("the sale would never start")).to_be_in_viewport()
    for part in range(2):
        page.fill(f"[name=variants-0-sale_ends_{part}]", "")
    save(page)

    page.goto(lamp.product.get_absolute_url())
    expect(page.locator(".product__story p")).to_have_text(["Brass & oak", "One bulb"])
    expect(page.get_by_text("$45.00").first).to_be_visible()
    page.goto(product_page(lamp))
    expect(page.locator("[name=description]")).to_have_value("Brass & oak\n\nOne bulb")

    page.locator("label", has=page.locator("[name=variants-0-DELETE]")).first.click()
    save(page)
    expect(page.get_by_text("Not on sale, for want of a variant")).to_be_in_viewport()
    expect(page.locator("tr", has_text="Old Lamp")).to_contain_text("Not on sale")
    page.goto(product_page(lamp))
    expect(page.get_by_text("shoppers cannot see this product")).to_be_in_viewport()
    page.goto("/api/v1/staff/products/?q=old+lamp")
    assert json.loads(page.inner_text("pre"))["results"][0]["for_sale"] is False
