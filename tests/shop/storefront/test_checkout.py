import pytest

from shop.accounts.models import Address
from shop.content.models import Policy
from shop.deposits import services as deposits
from shop.operations import audit
from shop.orders.models import Order
from shop.payments import sandbox
from shop.payments.models import Payment
from shop.sales import stock
from shop.sales.models import Variant
from tests.shop import factories
from tests.shop.storefront.visitor import Visitor

PAY = "Place order and pay"
GUEST = factories.ADDRESS | {"email": "guest@example.com"}


def checkout(visitor, variant):
    visitor.add(variant)
    return visitor.open("/checkout/")


def test_a_customer_with_an_address_buys_with_one_press(buyer, shirt):
    page = buyer.press(checkout(buyer, shirt), f"{PAY} $55.00")
    assert page.path == Order.objects.get(status="confirmed").get_absolute_url()
    assert deposits.balance(buyer.user) == 94500
    assert audit.faults() == []


def test_the_ways_to_pay_are_drawn_as_one_group_of_choices(buyer, shirt):
    assert '<legend class="unseen">Pay with</legend>' in checkout(buyer, shirt).html


def test_pressing_twice_buys_once_and_shows_the_order_both_times(buyer, shirt):
    page = checkout(buyer, shirt)
    first = buyer.press(page, PAY)
    buyer.add(shirt)
    assert buyer.press(page, PAY).path == first.path
    assert Order.objects.count() == 1


def test_a_price_that_moved_is_shown_before_it_is_paid(buyer, shirt):
    page = checkout(buyer, shirt)
    Variant.objects.filter(pk=shirt.pk).update(regular_price=7000)
    page = buyer.press(page, PAY)
    assert "The details have changed" in page.text
    assert not Order.objects.exists()
    buyer.press(page, f"{PAY} $75.00")
    assert Order.objects.get().total == 7500


def test_another_shipping_method_is_quoted_before_it_is_paid(buyer, shirt):
    express = factories.shipping("15.00", "Express")
    page = buyer.press(checkout(buyer, shirt), f"{PAY} $55.00", shipping_method=express.pk)
    assert not Order.objects.exists()
    buyer.press(page, f"{PAY} $65.00")
    assert Order.objects.get().shipping_name == "Express"


def test_a_new_address_abroad_gets_its_own_shipping_and_is_kept(buyer, shirt):
    factories.shipping("20.00", "Abroad", ["FR"])
    abroad = factories.ADDRESS | {"address": "new", "country": "FR"}
    page = buyer.press(checkout(buyer, shirt), f"{PAY} $55.00", abroad)
    assert "The details have changed" in page.text
    buyer.press(page, f"{PAY} $70.00")
    assert Order.objects.get().country == "FR"
    assert Address.objects.filter(user=buyer.user, country="FR").exists()


def test_a_country_that_does_not_exist_is_refused(guest, shirt):
    guest.add(shirt)
    page = guest.forge("/checkout/", **GUEST | {"country": "XX", "payment": "card"})
    assert page.fault_at("country") == "Choose a country"


def test_enter_in_a_field_does_not_pay(buyer, shirt):
    form, _button = checkout(buyer, shirt).button(PAY)
    assert "name" not in form.buttons[0]


def test_the_terms_are_linked_once_they_are_published(buyer, shirt):
    Policy.objects.create(title="Terms", slug="terms", body="Be kind.")
    assert 'accept the <a href="/policies/terms/"' in checkout(buyer, shirt).html


def test_a_guest_reviews_then_orders_and_is_told_how_to_transfer(guest, shirt):
    page = checkout(guest, shirt)
    assert PAY not in page.text
    page = guest.press(page, "Review order", GUEST, payment="bank_transfer")
    page = guest.press(page, f"{PAY} $55.00")
    assert "Transfer $55.00" in page.text
    assert Order.objects.get().email == "guest@example.com"


@pytest.mark.parametrize(
    ("typed", "field", "words"),
    [
        ({"city": ""}, "city", "required"),
        ({"email": "nobody"}, "email", "valid email"),
        ({"country": "FR"}, "country", "We do not ship to that country"),
        ({"postcode": "90210"}, "postcode", "is in California, not Oregon"),
        ({"postcode": ""}, "postcode", "required"),
        ({"country": "DE", "postcode": "1"}, "postcode", "doesn’t look right"),
        ({"vat_number": "DE1"}, "vat_number", "doesn’t look right"),
    ],
)
def test_a_fault_shows_beside_its_field_and_the_rest_is_kept(guest, shirt, typed, field, words):
    page = guest.press(checkout(guest, shirt), "Review order", GUEST | typed)
    assert words in page.fault_at(field)
    assert page.button("Review order")[0].values["line1"] == GUEST["line1"]


def test_a_small_deposit_is_not_the_default_and_can_pay_a_part(shop, shirt):
    buyer = Visitor(factories.customer("20.00"))
    page = checkout(buyer, shirt)
    assert page.button(PAY)[0].values["payment"] == "card"
    page = buyer.press(page, PAY, payment="deposit")
    assert "$35.00 too little" in page.fault_at("payment")
    assert "Total $55.00" in page.text
    page = buyer.press(page, "Review order", payment="bank_transfer", from_deposit="20")
    buyer.press(page, PAY)
    assert list(Payment.objects.values_list("amount", flat=True)) == [2000, 3500]


def test_an_item_that_sold_out_meanwhile_is_named_and_nothing_is_bought(buyer, shirt):
    page = checkout(buyer, shirt)
    stock.count({shirt.pk: 0})
    page = buyer.press(page, PAY)
    assert "Shirt (M)" in page.html.partition('role="alert"')[2].partition("</p>")[0]
    assert PAY not in page.text
    assert not Order.objects.exists()


def test_an_empty_cart_has_no_checkout(buyer):
    assert buyer.open("/checkout/").path == "/cart/"


@pytest.mark.django_db(transaction=True)
def test_a_card_payment_goes_to_the_gateway_and_a_saved_card_does_not(buyer, shirt):
    page = buyer.press(checkout(buyer, shirt), "Update the total", payment="card")
    assert buyer.press(page, PAY).path == f"/sandbox/{Payment.objects.get().key}/"

    saved = sandbox.save_method(buyer.user)
    page = buyer.press(checkout(buyer, shirt), "Update the total", payment=f"saved-{saved.pk}")
    assert buyer.press(page, PAY).path == Order.objects.get(status="confirmed").get_absolute_url()
