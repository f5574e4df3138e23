"""An owner makes a shirt in three sizes and two colours from five typed fields."""

from io import BytesIO

from PIL import Image
from playwright.sync_api import expect

from shop.sales.models import Product
from tests.journeys.steps import press


def photo(colour):
    Image.new("RGB", (80, 80), colour).save(data := BytesIO(), "PNG")
    return {"name": f"{colour}.png", "mimeType": "image/png", "buffer": data.getvalue()}


def test_an_owner_makes_a_product_restocks_it_and_duplicates_it(visit):
    page = visit("owner@example.com", "/admin/sales/product/add/")
    page.fill("[name=name]", "Camp Shirt")
    page.locator("trix-editor").click()
    page.keyboard.type("Cool.\n")
    press(page, "Bold")
    page.keyboard.type("Linen")
    page.fill("[name=combine]", "Size: S, M, L\nColour: Red, Blue")
    page.fill("[name=combined_price]", "$40")
    page.fill("[name=combined_stock]", "5")
    page.get_by_label("Drop pictures here").set_input_files([*map(photo, ["red", "blue", "tan"])])
    page.select_option("[name=pictures-0-shows]", "Colour: Red")
    page.select_option("[name=pictures-1-shows]", "Colour: Blue")
    tiles = page.locator(".bo-board li")
    tiles.nth(2).drag_to(tiles.nth(0))
    tiles.nth(2).get_by_label("Move earlier").press("Enter")
    expect(tiles.locator("span")).to_have_text(["tan.png", "blue.png", "red.png"])
    press(page, "Save and continue editing")
    expect(page.locator("trix-editor strong")).to_have_text("Linen")

    shirt = Product.objects.get(name="Camp Shirt")
    assert shirt.description == "<p>Cool.<br><strong>Linen</strong></p>"
    _tan, blue, red = shirt.pictures.all()
    made = [(each.price, each.stock, each.picture) for each in shirt.variants.all()]
    assert made == [(4000, 5, red), (4000, 5, blue)] * 3

    press(page, "Duplicate")
    expect(page.locator("[name=name]")).to_have_value("Copy of Camp Shirt")

    page.goto("/admin/sales/stock/?q=camp+shirt")
    page.get_by_label("Came in: Camp Shirt (M / Red)").fill("20")
    press(page, "Save")
    expect(page.get_by_text("1 change saved.")).to_be_visible()
    expect(page.get_by_label("On hand: Camp Shirt (M / Red)")).to_have_value("25")


def test_choosing_a_file_names_it_in_its_own_box_and_changes_no_other_field(visit):
    product = Product.objects.earliest("pk")
    page = visit("owner@example.com", f"/admin/sales/product/{product.pk}/change/")
    page.get_by_label("Drop pictures here").set_input_files(photo("red"))

    expect(page.locator("[name=name]")).to_have_value(product.name)
    names = page.locator("input:disabled").evaluate_all("all => all.map((box) => box.value)")
    assert names.count("red.png") == 1
