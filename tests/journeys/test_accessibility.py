"""axe-core's checks. They find only some faults, and do not stand in for a screen reader."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from shop.accounts.models import User
from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.demo import store
from tests.chat import browser
from tests.journeys.steps import PHONE, approve, bought, open_chat, press, variant_of
from tests.scripted_model import call, say, together
from tests.shop import factories


def serious_faults(page, within=None):
    violations = Axe().run(page, within).response["violations"]
    return [
        (page.url, rule["id"], node["html"])
        for rule in violations
        if rule["impact"] in ("serious", "critical")
        for node in rule["nodes"]
    ]


def test_the_main_pages_have_no_serious_fault(visit):
    order = factories.deliver(bought(store.SHOPPER, "Blue Oxford Shirt"))
    carts.add(Shopper(User.objects.get(email=store.SHOPPER)), variant_of("Brass Pocket Compass").pk)
    guest, shopper = visit(viewport=PHONE), visit(store.SHOPPER)
    faults = []
    for page, paths in {
        guest: ["/", "/categories/footwear/", "/accounts/login/", "/accounts/signup/"],
        shopper: [
            *("/products/?q=shirt", "/products/blue-oxford-shirt/", "/cart/", "/checkout/"),
            *("/account/", "/orders/", f"/orders/{order.pk}/", "/account/deposit/"),
        ],
    }.items():
        for path in paths:
            assert page.goto(path).ok, path
            faults += serious_faults(page)
    assert faults == []

    # The check can fail.
    guest.evaluate("document.querySelector('main').append(document.createElement('input'))")
    assert [rule for _url, rule, _html in serious_faults(guest, "main")] == ["label"]


def test_the_open_widget_has_no_serious_fault(visit, model):
    order = factories.deliver(bought(store.SHOPPER, "Blue Oxford Shirt"))
    shirt = variant_of("Blue Oxford Shirt")
    model.script(
        together(
            say("Here is **all** of it: [your cart](/cart/)."),
            call("products_list", q="blue shirt"),
            call("products_retrieve", id=shirt.product_id),
            call("orders_retrieve", id=order.pk),
            call("orders_retrieve", id=0),
            *(call(f"{name}_list") for name in ("categories", "coupons", "addresses")),
            call("deposit_retrieve"),
        ),
        call("cart_add", variant=shirt.pk, quantity=1),
        say("That is all."),
    )
    page = visit(store.SHOPPER)
    widget = open_chat(page)
    browser.say(page, "Show me everything")
    press(widget, "Not helpful")
    press(widget, "Check out")
    widget.locator("[data-clerk-verdict=edit]").click()
    press(widget, "Talk to a person")
    expect(widget.locator("[data-clerk-verdict=approve]")).to_be_visible()
    widget.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    # axe judges contrast only where it can see, so the whole conversation is put in view.
    page.set_viewport_size({"width": 400, "height": 9000})
    faults = serious_faults(page, "#clerk")

    page.set_viewport_size(PHONE)
    approve(widget)
    expect(widget.locator(".clerk-handed")).to_be_visible()
    faults += serious_faults(page, ".clerk-handed")
    press(widget, "Earlier conversations")
    press(widget, "Delete: Show me everything")
    assert faults + serious_faults(page) == []
