"""The header, drawers, pictures, cart and checkout on a small touch screen."""

import pytest
from playwright.sync_api import expect

from shop.carts.models import CartLine
from tests.journeys.steps import PHONE
from tests.journeys.test_accessibility import serious_faults

JACKET = "/products/harbour-rain-jacket/"
LOSE_ONE_ANSWER = """() => {
  const real = fetch;
  window.fetch = async (...request) => {
    if (request[1]?.method !== "POST") return real(...request);
    window.fetch = real;
    await real(...request);
    throw new TypeError("Failed to fetch");
  };
}"""


@pytest.fixture
def touch(visit):
    return lambda path, **options: visit(
        path=path, viewport=PHONE, is_mobile=True, has_touch=True, **options
    )


def tap(page, name, role="button"):
    page.get_by_role(role, name=name).first.tap()


def test_a_drawer_holds_the_focus_and_its_filters_show_as_chips(touch):
    page = touch("/products/")
    assert page.get_by_role("banner").bounding_box()["height"] <= PHONE["height"] / 12
    assert page.locator("[name='option.Size']").count() == 0

    tap(page, "Menu")
    menu = page.get_by_role("dialog", name="Menu")
    menu.locator("summary", has_text="Clothing").tap()
    assert serious_faults(page) == []
    for _ in range(25):
        page.keyboard.press("Tab")
        assert page.evaluate("document.activeElement.matches('body, #menu *')")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Menu")).to_be_focused()

    cart = page.get_by_role("link", name="Cart").bounding_box()
    tap(page, "Menu")
    page.touchscreen.tap(cart["x"] + cart["width"] - 4, cart["y"] + 20)
    expect(menu).to_be_hidden()
    tap(page, "Menu")
    tap(menu, "Clothing", "link")

    page.wait_for_url("/categories/clothing/")
    first = page.locator(".tile").first
    top = first.bounding_box()["y"]
    tap(page, "Filters")
    assert first.bounding_box()["y"] == top
    page.get_by_role("checkbox", name="Yellow").check()
    expect(page.get_by_role("button", name="Show 1 product")).to_be_in_viewport()
    assert serious_faults(page) == []
    tap(page, "Show 1 product")
    expect(first).to_be_in_viewport()
    assert serious_faults(page, ".listing") == []
    tap(page, "Remove the filter Colour: Yellow", "link")
    expect(page.locator(".tile").nth(5)).to_be_attached()


def test_the_menu_the_filters_and_a_large_picture_open_with_no_script(touch):
    page = touch("/", java_script_enabled=False)
    tap(page, "Menu")
    tap(page.get_by_role("navigation", name="Menu"), "Clothing", "link")
    page.wait_for_url("/categories/clothing/")
    tap(page, "Filters")
    page.get_by_role("checkbox", name="Yellow").check()
    tap(page, "Apply filters")
    expect(page.locator(".tile")).to_have_count(1)
    tap(page, "Harbour Rain Jacket", "link")
    large = page.locator(".gallery__strip a").first.get_attribute("href")
    assert page.request.get(large).headers["content-type"].startswith("image/")


def test_back_closes_an_enlarged_picture_and_closing_it_leaves_no_step_behind(touch):
    page = touch("/products/")
    page.goto(JACKET)
    zoom = page.get_by_role("dialog", name="Pictures of")
    tap(page, "in yellow", "link")
    expect(zoom).to_be_visible()
    page.go_back()
    expect(zoom).to_be_hidden()
    assert JACKET in page.url

    page.go_forward()
    tap(zoom, "Close")
    page.wait_for_function("() => history.state?.zoomed === undefined")
    page.go_back()
    page.wait_for_url("/products/")


def test_a_picture_is_enlarged_and_things_are_added_once_each_without_leaving_the_page(touch):
    page = touch(JACKET)
    tap(page, "in yellow", "link")
    zoom = page.get_by_role("dialog", name="Pictures of")
    tap(zoom, "Next picture")
    navy = zoom.get_by_alt_text("in navy")
    expect(navy).to_be_in_viewport(ratio=0.9)
    navy.tap()
    assert navy.bounding_box()["width"] > 2 * PHONE["width"]
    assert serious_faults(page, ".zoom") == []
    tap(zoom, "Close")
    expect(page.locator(".gallery__strip").get_by_alt_text("in navy")).to_be_in_viewport(ratio=0.9)

    page.get_by_role("radio", name="M", exact=True).check()
    page.evaluate(LOSE_ONE_ANSWER)
    tap(page, "Add to cart")
    expect(page.get_by_role("alert")).to_contain_text("can’t reach the shop")
    added = page.get_by_role("dialog", name="Added to your cart")
    for count in (1, 2):
        tap(page, "Add to cart")
        expect(added).to_contain_text(f"View cart ({count})")
        assert count == 2 or serious_faults(page, "#added") == []
        tap(added, "Continue shopping")
    expect(page.locator("[data-cart-count]")).to_have_text("2")
    assert (CartLine.objects.get().quantity, JACKET in page.url) == (2, True)


def test_the_checkout_keeps_its_total_in_view_and_nothing_floats_or_spills_at_320_px(touch):
    page = touch(JACKET)
    page.set_viewport_size({"width": 320, "height": 568})
    tap(page, "Add to cart")
    tap(page, "Check out")
    page.wait_for_url("/checkout/*")
    page.get_by_label("Street address").fill("1 Main Street")
    total = page.locator(".running-total")
    expect(total).to_be_in_viewport(ratio=1)
    page.locator("#id_code").fill("welcome10")
    page.keyboard.press("Enter")
    expect(total).to_contain_text("$106.20")
    expect(total).to_be_in_viewport(ratio=1)
    expect(page.locator("#id_code")).to_be_focused()
    expect(page.get_by_label("Street address")).to_have_value("1 Main Street")
    assert serious_faults(page) == []

    for path in [
        "/checkout/",
        "/cart/",
        "/",
        "/products/?in_stock=on",
        JACKET,
        "/accounts/signup/",
    ]:
        page.goto(path)
        expect(page.get_by_role("banner").locator(".clerk-launcher")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") == 320, path

    password = page.get_by_label("Password")
    password.fill("a long pass phrase")
    tap(page, "Show")
    expect(password).to_have_attribute("type", "text")
    # A page with the shop's script would empty the storage before it could be read.
    page.route("**/signup/", lambda route: route.fulfill(body="A page with no script"))
    page.reload()
    assert "phrase" not in page.evaluate("JSON.stringify(sessionStorage)")
