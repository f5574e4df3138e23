from datetime import timedelta

import pytest
from django.utils import timezone

from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.coupons.models import Coupon, Use
from shop.orders import amendments, checkout, reorder
from shop.sales.models import Category
from tests.shop import factories as make
from tests.shop.storefront.test_every_page import queries
from tests.shop.storefront.visitor import Visitor
from tests.shop.trade import by_customer, line_ids, refused, text

pytestmark = pytest.mark.usefixtures("books")
PAY = checkout.Choices(payment="deposit")
STAFF = "/api/v1/staff/coupons/"


@pytest.fixture
def socks(db):
    return make.variant("10.00", name="Socks")


@pytest.fixture
def shopper(db):
    return Shopper(make.customer())


@pytest.mark.postgres
def test_an_automatic_discount_is_named_from_the_cart_to_the_invoice(socks):
    feet = Category.objects.create(name="Feet", slug="feet")
    socks.product.categories.add(Category.objects.create(name="Wool", slug="wool", parent=feet))
    made = make.automatic("<b>Sock week", categories=[feet], **make.buy_get(2, 1))
    buyer, page = Visitor(user := make.customer()), socks.product.get_absolute_url()
    assert "<b>Sock week: Buy 2, get 1 free. For Feet." in buyer.open(page).text
    buyer.add(socks, 2)
    assert "Add one more and it’s free." in buyer.open(page).text
    assert "Add one more Socks and it’s free." in buyer.open("/cart/").text
    buyer.add(socks)
    shown = [buyer.open(path) for path in ("/cart/", "/checkout/", "/coupons/")]
    order = make.order(user, {})
    shown += [buyer.open(each.get_absolute_url()) for each in (order, order.documents.get())]
    assert all("<b>Sock week" in each.text and made.code not in each.text for each in shown)
    assert (text(order.total), made.uses.count()) == ("20.00", 1)


@pytest.mark.parametrize("change", [{"is_active": False}, {"ends": timezone.now()}, "used up"])
def test_one_that_stops_after_the_quote_asks_again_and_bars_nothing(socks, shopper, change):
    make.automatic("Early", amount="3.00", total_limit=1)
    carts.add(shopper, socks.pk)
    seen = checkout.quote(shopper, PAY)
    if change == "used up":
        make.order(make.customer(), {socks: 1})
    else:
        Coupon.objects.update(**change)
    with refused("changed"):
        checkout.place(shopper, PAY, seen.fingerprint)
    order = checkout.place(shopper, PAY, checkout.quote(shopper, PAY).fingerprint)
    assert (seen.bill.total, order.total) == (700, 1000)


def test_the_checkout_says_which_discount_has_ended(socks):
    make.automatic("Early bird", amount="3.00")
    buyer = Visitor(make.customer())
    buyer.add(socks)
    page = buyer.open("/checkout/")
    Coupon.objects.update(ends=timezone.now())
    page = buyer.press(page, "Place order and pay $7.00")
    assert "Early bird no longer applies." in page.text
    assert buyer.press(page, "Place order and pay $10.00").path.startswith("/orders/")


def test_limits_hold_for_each_customer_and_unpaid_orders_bar_nobody(socks, shopper):
    make.automatic("Twice", amount="1.00", customer_limit=2, total_limit=3)
    orders = [make.order(shopper, {socks: 1}, "card") for _ in range(3)]
    assert [each.discount for each in orders] == [100, 100, 0]
    reorder.restore_cart(shopper, orders[0].pk)
    assert make.order(shopper, {}).discount == 100


def test_a_code_that_is_beaten_is_not_spent_and_does_not_bar_a_better_one(api, socks, shopper):
    make.automatic("Spring", amount="3.00")
    make.coupon("SMALL", amount="1.00"), make.coupon("BIG", amount="5.00")
    carts.add(shopper, socks.pk)
    coupons.apply(shopper, ["SMALL"])
    cart = api(shopper.user).get("/api/v1/cart/").json()
    assert cart["coupons"] == [{"code": "", "name": "Spring", "saves": "3.00"}]
    assert "can’t be combined with Spring" in cart["hints"][0]["text"]
    coupons.apply(shopper, ["BIG"])
    assert make.order(shopper, {}).savings == {"BIG": 500}
    assert Use.objects.get().coupon.code == "BIG"


def test_an_automatic_discount_has_no_code_to_enter_and_is_the_best_deal_without_one(socks):
    made, guest = make.automatic("Spring", amount="3.00"), Visitor()
    guest.add(socks)
    with refused("not_found"):
        coupons.follow_link(Shopper(guest="g"), made.code)
    assert "your best deal: Spring." in guest.press(guest.open("/cart/"), "Find my best deal").text


def test_the_cart_points_to_the_gift_and_to_the_nearest_threshold(api, socks, shopper):
    hat, secret = make.variant("8.00", name="Hat"), make.variant(name="Secret")
    type(secret.product).objects.filter(pk=secret.product_id).update(status="draft")
    scope = {"products": [socks.product], "get_products": [hat.product, secret.product]}
    make.automatic("Free hat", **scope, **make.buy_get(1, 1))
    make.automatic("Far", percent=20, minimum_spend="100.00")
    make.automatic("Near", percent=10, minimum_spend="25.00")
    carts.add(shopper, socks.pk)
    assert api(shopper.user).get("/api/v1/cart/").json()["hints"] == [
        {
            "name": "Free hat",
            "text": "Add Hat and it’s free.",
            "url": hat.product.get_absolute_url(),
        },
        {"name": "Near", "text": "Spend $15.00 more to get it.", "url": ""},
    ]


def test_the_list_of_deals_has_those_that_can_be_had_now(api, socks):
    make.automatic("Gone", amount="9.00", total_limit=1)
    make.order(make.customer(), {socks: 1})
    make.automatic("Soon", percent=5, starts=timezone.now() + timedelta(days=1))
    make.automatic("Now", products=[socks.product], order_limit=1, **make.buy_get(1, 1, 50))
    (deal,) = api().get("/api/v1/coupons/").json()["results"]
    assert (deal["code"], deal["name"], deal["covers"]) == ("", "Now", "For Socks.")
    assert deal["summary"] == "Buy 1, get 1 at 50% off, once per order"


def test_an_edited_order_keeps_its_terms_after_the_offer_has_ended(socks, shopper):
    hat, cap = make.variant("8.00"), make.variant("6.00")
    scope = {"products": [socks.product], "get_products": [hat.product, cap.product]}
    make.automatic("Free hat", **scope, **make.buy_get(1, 1))
    order = make.order(shopper, {socks: 2, hat: 1})
    Coupon.objects.update(is_active=False)
    by_customer(order, amendments.edit, {}, {cap.pk: 1})
    assert text(order.total) == "20.00"
    by_customer(order, amendments.edit, {line_ids(order)[0]: 2}, {})
    assert text(order.total) == "14.00"
    assert order.history.filter(text__startswith="Free hat no longer applies").exists()


def test_deleting_the_last_gift_turns_the_offer_off(socks):
    hats = Category.objects.create(name="Hats", slug="hats")
    make.automatic("Free hat", get_categories=[hats], **make.buy_get(1, 1))
    hats.delete()
    assert not Coupon.objects.get().is_active


def test_pages_cost_the_same_queries_for_one_promotion_as_for_many(socks):
    buyer, counts = Visitor(make.customer()), []
    buyer.add(socks, 3)
    for more in (1, 12):
        for number in range(more):
            scope = {"products": [socks.product, make.variant().product], "stackable": True}
            make.automatic(f"Deal {number}", total_limit=9, **scope, **make.buy_get(1, 1))
        paths = ["/cart/", "/checkout/", "/coupons/", socks.product.get_absolute_url()]
        counts.append([queries(buyer, path) for path in paths])
    assert counts[0] == counts[1]


def test_a_link_waits_for_the_cart_to_qualify_and_survives_signing_in(client, socks):
    make.coupon("BIG", amount="5.00", minimum_spend="30.00")
    assert client.get("/discount/big").url == "/"
    user = make.customer()
    client.force_login(user)
    carts.merge(Shopper(guest=client.session["shop_guest"]), shopper := Shopper(user))
    carts.add(shopper, socks.pk, 2)
    assert checkout.quote(shopper, PAY).bill.total == 2000
    assert "Spend $10.00 more" in client.get("/cart/").text
    assert make.order(user, {socks: 1}).savings == {"BIG": 500}
    assert make.order(user, {socks: 3}).savings == {}


def test_a_link_leads_on_only_within_the_shop(client, db):
    make.coupon("TEN", percent=10)
    for wanted, onward in {
        "/products/?q=hat#top": "/products/?q=hat#top",
        "products/": "/products/",
        "http://testserver/cart/": "/cart/",
        "http://testserver//elsewhere.example": "/elsewhere.example",
        "https://elsewhere.example/x": "/",
        "//elsewhere.example": "/",
        "/\\elsewhere.example": "/",
        "/\t/elsewhere.example": "/",
        "javascript:alert(1)": "/",
        "http://[": "/",
        "/" + "é" * 1900: "/",
    }.items():
        assert client.get("/discount/TEN/", {"redirect": wanted}).url == onward
    assert client.get("/discount/TEN?redirect=/cart/&utm_source=a").url == "/cart/?utm_source=a"


def test_links_and_the_coupon_box_share_one_limit_on_guesses(socks):
    make.coupon("REAL", percent=10)
    guest = Visitor()
    assert "that link is not available" in guest.open("/discount/%00x").text
    for guess in range(29):
        guest.client.get(f"/discount/GUESS{guess}")
    assert "too many tries" in guest.open("/discount/REAL").text
    guest.add(socks)
    assert "too many tries" in guest.press(guest.open("/cart/"), "Apply", code="REAL").text


def test_staff_make_one_by_the_api_and_cannot_change_its_method(api, socks, shopper):
    staff = api(make.owner())
    body = {"is_automatic": True, "name": "3 for 2", "kind": "buy_get"}
    assert staff.post(STAFF, body).status_code == 400
    body |= {"buy_quantity": 2, "get_quantity": 1}
    for wrong in ({"name": " "}, {"get_quantity": 0}, {"is_automatic": False}, {"amount": "1"}):
        assert staff.post(STAFF, body | wrong).status_code == 400
    made = staff.post(STAFF, body).json()
    assert staff.patch(f"{STAFF}{made['id']}/", {"is_automatic": False}).status_code == 400
    assert len(staff.get(STAFF, {"q": "for 2"}).json()["results"]) == 1
    assert make.order(shopper, {socks: 3}).named_savings == [("3 for 2", 1000)]


def test_the_admin_drops_what_the_chosen_type_hides(client, db):
    client.force_login(make.owner())
    form = {"is_automatic": "True", "name": "Pairs", "kind": "buy_get", "minimum_spend": "0"}
    form |= {"buy_quantity": "1", "get_quantity": "1", "code": "half typed", "amount": "x"}
    for key in "ab":
        response = client.post("/admin/coupons/coupon/add/", form | {"once": key})
        assert response.status_code == 302
    assert [each.summary for each in Coupon.objects.all()] == ["Buy 1, get 1 free"] * 2
