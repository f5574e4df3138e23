"""What holds for forms without JavaScript: two tabs, ended sessions, and changes meanwhile."""

import random
import secrets
from html import unescape

import pytest
from django.contrib.sessions.models import Session

from shop.accounts.shopper import Shopper
from shop.carts import coupons
from shop.carts import services as carts
from shop.carts.models import Cart, CartLine
from shop.coupons.models import Coupon
from shop.orders import access
from shop.orders.models import Order
from shop.pricing.models import TaxRate
from shop.refunds.models import Return
from shop.reviews.models import Question, Review
from shop.sales.models import Variant
from shop.storefront import unsent
from tests.shop import factories
from tests.shop.storefront.visitor import Visitor

PASSWORD, PAY = "a long pass phrase", "Place order and pay"


@pytest.fixture
def member(shop):
    return Visitor(factories.customer(password=PASSWORD))


def sign_in(visitor, page, user=None):
    assert page.path == "/accounts/login/"
    form, _button = page.button("Sign in")
    assert not form.values["password"]
    return visitor.press(page, "Sign in", login=(user or visitor.user).email, password=PASSWORD)


def in_view(page):
    """The fault that the browser scrolls to."""
    return unescape(page.html.partition(" autofocus>")[2].partition("</p>")[0])


def end_session(_visitor):
    Session.objects.all().delete()


def clear_cookies(visitor):
    visitor.client.cookies.clear()


def renew_token(visitor):
    visitor.client.cookies["csrftoken"] = secrets.token_hex(16)


@pytest.mark.parametrize("mishap", [end_session, clear_cookies, renew_token])
def test_a_form_that_cannot_be_taken_comes_back_filled_in_and_acts_only_when_sent_again(
    member, shirt, mishap
):
    user = member.user
    order = factories.deliver(factories.order(user, {shirt: 1}))
    product = shirt.product.get_absolute_url()
    for path, button, typed, presses, done in [
        (product, "Publish", {"review-rating": "4", "review-text": "Fits"}, ["Publish"], Review),
        ("/account/addresses/new/", "Save", factories.ADDRESS, ["Save"], user.addresses.model),
        (f"/orders/{order.pk}/return/", "Review", {"reason": "Tight"}, ["Request the"], Return),
    ]:
        page, before = member.open(path), done.objects.count()
        mishap(member)
        page = member.press(page, button, typed)
        if mishap is not renew_token:
            page = sign_in(member, page)
        assert "has not been sent yet" in in_view(page)
        assert typed.items() <= page.button(presses[0])[0].values.items()
        assert done.objects.count() == before
        member.press(page, presses[0])
        assert done.objects.count() == before + 1


def test_a_button_pressed_after_the_session_ended_leads_back_to_its_page(member):
    page = member.open("/account/addresses/")
    end_session(member)
    page = sign_in(member, member.press(page, "Delete"))
    assert (page.path, member.user.addresses.count()) == ("/account/addresses/", 1)


def test_a_checkout_sent_after_the_session_ended_is_shown_again_and_not_ordered(member, shirt):
    member.add(shirt)
    page = member.open("/checkout/")
    end_session(member)
    typed = factories.ADDRESS | {"address": "new", "line1": "9 Work Street"}
    page = sign_in(member, member.press(page, PAY, typed))
    assert typed.items() <= page.button(PAY)[0].values.items()
    assert not Order.objects.exists()


def test_what_was_kept_is_not_shown_to_another_customer_nor_after_an_hour(
    member, shirt, monkeypatch
):
    other = factories.customer(password=PASSWORD)
    for user, seconds in [(other, unsent.KEPT_SECONDS), (member.user, 0)]:
        monkeypatch.setattr(unsent, "KEPT_SECONDS", seconds)
        member.client.force_login(member.user)
        page = member.open(shirt.product.get_absolute_url())
        end_session(member)
        page = member.press(page, "Send the question", {"question-text": "A private matter"})
        assert "A private matter" not in sign_in(member, page, user).html
    assert not Question.objects.exists()


def test_a_stale_sign_in_form_keeps_the_email_and_never_the_password(guest):
    user = factories.customer(password=PASSWORD)
    page = guest.open("/accounts/login/", next="/orders/")
    form, _button = page.button("Sign in")
    renew_token(guest)
    sent = form.values | {"login": user.email, "password": PASSWORD}
    onward = guest.client.post("/accounts/login/", sent)["Location"]
    assert "phrase" not in str(Session.objects.get().get_decoded())
    page = guest.open(onward)
    assert page.button("Sign in")[0].values["login"] == user.email
    assert sign_in(guest, page, user).path == "/orders/"


def test_a_form_from_another_site_is_refused_and_not_kept(buyer):
    sent = {"name": "Planted", "shown_at": "/account/"}
    assert buyer.client.post("/account/", sent, HTTP_ORIGIN="https://a.example").status_code == 403
    assert "Planted" not in buyer.open("/account/").html
    for elsewhere in ("//a.example/", "https://a.example/", "/\\a.example"):
        assert buyer.client.get("/resume/", {"next": elsewhere})["Location"] == "/"


def test_a_browser_that_refuses_cookies_is_told_so(guest):
    assert "needs cookies" in guest.open("/resume/", next="/cart/").text


def test_two_tabs_keep_each_others_changes_and_are_asked_when_they_clash(buyer):
    address = buyer.user.addresses.get()
    tab = buyer.open(f"/account/addresses/{address.pk}/")
    buyer.press(tab, "Save", line1="9 New Street")
    buyer.press(tab, "Save", phone="555 0100")
    assert list(buyer.user.addresses.values_list("line1", "phone")) == [
        ("9 New Street", "555 0100")
    ]

    page = buyer.press(tab, "Save", line1="3 Other Street")
    assert "changed to “9 New Street” elsewhere" in in_view(page)
    buyer.press(page, "Save")
    assert list(buyer.user.addresses.values_list("line1", "phone")) == [
        ("3 Other Street", "555 0100")
    ]


def test_a_stale_review_form_does_not_put_the_old_words_back(buyer, shirt):
    factories.order(buyer.user, {shirt: 1})
    page = buyer.open(shirt.product.get_absolute_url())
    tab = buyer.press(page, "Publish", {"review-rating": 4, "review-text": "Fits"})
    buyer.press(tab, "Publish", {"review-text": "Shrank"})
    buyer.press(tab, "Publish", {"review-rating": 2})
    assert list(Review.objects.values_list("rating", "text")) == [(2, "Shrank")]


def test_an_address_deleted_in_another_tab_can_be_saved_as_a_new_one(buyer):
    tab = buyer.open(f"/account/addresses/{buyer.user.addresses.get().pk}/")
    buyer.press(buyer.open("/account/addresses/"), "Delete")
    buyer.press(buyer.press(tab, "Save", line1="9 New Street"), "Save")
    assert buyer.user.addresses.get().line1 == "9 New Street"


def test_long_words_are_refused_whole_and_not_cut_off(buyer, shirt):
    page = buyer.open(shirt.product.get_absolute_url())
    assert not [
        given for tag, given in page.elements if given.get("rows") == "3" and "maxlength" in given
    ]
    page = buyer.press(page, "Send the question", {"question-text": "why " * 200})
    assert "at most 500" in in_view(page)
    assert "why " * 200 in page.html


def test_a_stale_cart_stops_at_a_clash_and_passes_a_line_that_it_left_alone(buyer, shirt):
    tab = buyer.add(shirt)
    buyer.press(tab, "Update", quantity=5)
    page = buyer.press(tab, "Check out", quantity=2)
    assert (page.path, CartLine.objects.get().quantity) == ("/cart/", 5)
    assert "Shirt (M) was changed to 5 elsewhere" in in_view(page)
    assert "changed to 5" in in_view(buyer.press(tab, "Update", quantity=0))
    page = buyer.press(tab, "Check out")
    assert (page.path, CartLine.objects.get().quantity) == ("/checkout/", 5)
    assert "The quantity of Shirt (M) has gone from 1 to 5" in page.text


def test_a_wrong_code_bars_the_way_to_the_checkout_once(buyer, shirt):
    page = buyer.press(buyer.add(shirt), "Check out", code="nope", quantity=2)
    assert "There is no discount NOPE" in in_view(page)
    assert (buyer.press(page, "Check out").path, CartLine.objects.get().quantity) == (
        "/checkout/",
        2,
    )


def test_each_change_under_the_checkout_is_named(buyer, shirt):
    shopper, express = Shopper(buyer.user), factories.shipping("15.00", "Express")
    methods = type(express).objects.filter(pk=express.pk)
    factories.coupon("TEN", percent="10")
    factories.tax("5")
    buyer.add(shirt)
    page = buyer.press(buyer.open("/checkout/"), "Update the total", shipping_method=express.pk)
    assert not in_view(page)
    for change, words in [
        (lambda: carts.add(shopper, shirt.large.pk), "Shirt (L) has been added"),
        (lambda: carts.add(shopper, shirt.pk), "quantity of Shirt (M) has gone from 1 to 2"),
        (lambda: carts.set_quantity(shopper, shirt.large.pk, 0), "Shirt (L) is no longer in"),
        (lambda: Variant.objects.update(regular_price=4000), "from $50.00 to $40.00"),
        (lambda: coupons.apply(shopper, ["TEN"]), "applied the discount TEN"),
        (lambda: Coupon.objects.update(percent=5), "TEN saves $4.00 instead of $8.00"),
        (lambda: coupons.remove(shopper, "TEN"), "TEN is no longer on"),
        (lambda: TaxRate.objects.update(percent=10), "The total has gone from"),
        (lambda: methods.update(price=2000), "Express has gone from $15.00 to $20.00"),
        (methods.delete, "Express is no longer offered"),
    ]:
        assert words not in page.text
        change()
        page = buyer.press(page, PAY)
        assert words in page.text
    assert not Order.objects.exists()


def test_a_customer_is_told_at_once_why_the_checkout_cannot_go_on(buyer, shirt):
    factories.coupon("BIG", amount="10", minimum_spend="100")
    buyer.press(buyer.press(buyer.add(shirt, 2), "Apply", code="BIG"), "Update", quantity=1)
    page = buyer.open("/checkout/")
    assert "BIG" in in_view(page)
    assert "Enter your address" not in page.text


def test_the_draft_ends_at_sign_out_and_with_an_order_placed_anywhere(buyer, shirt):
    def begin():
        buyer.add(shirt)
        buyer.press(buyer.open("/checkout/"), "Edit cart", address="new", line1="9 Work Street")
        assert "9 Work Street" in buyer.open("/checkout/").html

    begin()
    factories.order(buyer.user, {shirt: 1})
    assert Cart.objects.get().draft == {}
    begin()
    buyer.press(buyer.open("/account/"), "Sign out")
    assert Cart.objects.get().draft == {}


def test_a_filter_that_cannot_be_used_says_so(guest, shirt):
    for query, words in [
        ({"min_price": "$60", "max_price": "10 USD"}, "Enter a price above"),
        ({"max_price": "€30"}, "not an amount in USD"),
        ({"sort": "cheapest"}, "can’t sort that way"),
    ]:
        assert words in in_view(guest.open("/products/", **query))


def test_an_order_number_is_read_however_it_is_introduced():
    dice = random.Random(1)
    for _each in range(200):
        number = dice.randrange(1, 10**6)
        label = dice.choice(["", "Order", "order no.", "ORDER NUMBER:", "No.", "№", "nº"])
        gap, mark = dice.choice(["", " ", "\N{NO-BREAK SPACE}"]), dice.choice(["", "#"])
        assert access.read_number(f" {label} {mark}{gap}{number}{dice.choice(['', '.'])}") == number


@pytest.mark.parametrize(
    "typed", ["", "#", "0", "-26", "2.6", "26 27", "INV-26", "CN 26", "9" * 30]
)
def test_what_is_not_one_order_number_is_refused(typed):
    with pytest.raises(ValueError, match="order’s number"):
        access.read_number(typed)


@pytest.mark.parametrize(("onward", "is_kept"), [("/checkout/", True), ("/", False)])
def test_a_draft_under_another_email_passes_only_to_one_who_signs_in_at_the_checkout(
    guest, shirt, onward, is_kept
):
    guest.add(shirt)
    guest.press(guest.open("/checkout/"), "Edit cart", email="a@example.com", line1="9 Work Street")
    sign_in(
        guest, guest.open("/accounts/login/", next=onward), factories.customer(password=PASSWORD)
    )
    assert ("9 Work Street" in guest.open("/checkout/").html) == is_kept
