from shop.accounts.models import Address
from shop.deposits import services as deposits
from shop.orders.models import Order
from shop.privacy import erasure
from tests.shop import factories as make
from tests.shop.storefront.test_checkout import GUEST, PAY, checkout

BERLIN = {"country": "DE", "city": "Berlin", "postcode": "10115"}


def test_a_misspelt_state_in_the_address_book_is_refused_and_all_that_was_typed_stays(buyer):
    typed = make.ADDRESS | {"region": "Calfornia", "postcode": "90210", "company": "Acme"}
    page = buyer.forge("/account/addresses/new/", **typed)
    assert "Did you mean California?" in page.fault_at("region")
    assert typed.items() <= page.button("Save the address")[0].values.items()


def test_with_no_script_the_form_follows_the_country_once_it_is_sent(buyer):
    page = buyer.open("/account/addresses/new/")
    assert "ZIP code" in page.text and "Wyoming" in page.text
    page = buyer.press(page, "Save", make.ADDRESS | {"country": "CA", "postcode": "h3z2y7"})
    assert "Province" in page.text and "Wyoming" not in page.text and page.fault_at("region")
    buyer.press(page, "Save", region="QC")
    assert Address.objects.filter(line1="1 Main Street", region="QC", postcode="H3Z 2Y7").exists()


def test_a_state_does_not_come_along_to_a_country_that_has_none(buyer):
    path = f"/account/addresses/{Address.objects.get().pk}/"
    buyer.press(buyer.open(path), "Save", BERLIN)
    assert Address.objects.get().region == ""
    assert "region" not in buyer.open(path).button("Save")[0].values


def test_an_address_stored_unchecked_is_corrected_on_the_way_through_the_checkout(buyer, shirt):
    Address.objects.update(postcode="90210")
    assert "Please correct this" in buyer.open("/account/addresses/").text
    page, path = checkout(buyer, shirt), f"/account/addresses/{Address.objects.get().pk}/"
    assert "needs correcting" in page.fault_at("address") and PAY not in page.text
    assert f'href="{path}?next=/checkout/"' in page.html
    assert PAY in buyer.press(buyer.open(path, next="/checkout/"), "Save", postcode="97201").text


def test_a_billing_address_is_asked_for_only_if_it_differs_and_is_erased_too(buyer, shirt):
    page = checkout(buyer, shirt)
    assert "billing_line1" not in page.html
    page = buyer.press(page, PAY, bills_elsewhere="on")
    assert page.fault_at("billing_line1") and not Order.objects.exists()
    firm = BERLIN | {"name": "Kim", "line1": "Weg 1", "company": "Acme", "vat_number": "136695976"}
    page = buyer.press(page, "Review order", {f"billing_{key}": firm[key] for key in firm})
    assert "Kim, Acme, Weg 1" in buyer.press(page, PAY).text
    order = Order.objects.get()
    assert (order.city, order.billed_to.vat_number) == ("Portland", "DE136695976")

    make.deliver(order)
    deposits.adjust(buyer.user, -deposits.balance(buyer.user), "Paid out", by=None)
    erasure.erase(buyer.user)
    assert Order.objects.get().billing_address is None


def test_where_there_is_only_pick_up_the_page_offers_it_unticked(guest, shirt):
    place = {"pickup_line1": "9 Dock Road", "pickup_country": "FR", "is_pickup": True}
    method = make.shipping("0", "Collect", ["DE"], **place)
    page = guest.press(checkout(guest, shirt), "Review order", GUEST | BERLIN)
    assert "you can collect it" in page.fault_at("shipping_method") and PAY not in page.text
    page = guest.press(page, "Review order", shipping_method=method.pk)
    assert "Collect from 9 Dock Road" in guest.press(page, PAY, payment="bank_transfer").text


def test_the_cart_and_the_estimates_page_price_what_is_in_the_cart(guest, shop):
    make.shipping("12.00", "Abroad", ["FR"], per_kg="4.00", max_days=7)
    assert "Plus $4.00 for each kilogram" in guest.open("/shipping/").text
    guest.add(make.variant(grams=1500))
    assert "Standard (United States of America): $5.00" in guest.open("/cart/").text
    assert "Abroad $20.00 Arrives" in guest.open("/shipping/", country="FR").text
    assert "Did you mean Ohio?" in guest.open("/shipping/", country="US", region="Ohoi").fault_at(
        "region"
    )
