from shop.carts.models import Cart, CartLine
from shop.coupons.models import Claim
from tests.shop import factories


def test_adding_twice_from_one_showing_adds_once(buyer, shirt):
    page = buyer.open(shirt.product.get_absolute_url())
    buyer.press(page, "Add to cart")
    buyer.press(page, "Add to cart")
    assert CartLine.objects.get().quantity == 1
    buyer.add(shirt)
    assert CartLine.objects.get().quantity == 2


def test_a_used_form_that_is_filled_in_anew_acts_again(buyer, shirt):
    page = buyer.open(shirt.product.get_absolute_url())
    buyer.press(page, "Add to cart")
    buyer.press(page, "Add to cart", option0="L")
    assert CartLine.objects.count() == 2


def test_a_quantity_is_changed_refused_beside_its_line_and_removed(guest, shirt):
    page = guest.press(guest.add(shirt), "Update", quantity=3)
    assert "$150.00" in page.text
    refused = guest.press(page, "Update", quantity=11)
    line = refused.html.partition('class="cart-line"')[2].partition("</li>")[0]
    assert 'role="alert"' in line
    assert CartLine.objects.get().quantity == 3
    assert "Your cart is empty" in guest.press(refused, "Remove Shirt", quantity="").text


def test_a_coupon_is_applied_and_removed_and_a_wrong_one_is_refused_at_its_field(guest, shirt):
    factories.coupon("TEN", percent="10")
    page = guest.press(guest.add(shirt), "Apply", code="nope")
    assert page.fault_at("code") == "There is no discount NOPE. Check the code."
    page = guest.press(page, "Apply", code="ten")
    assert "Estimated total $45.00" in page.text
    assert "Estimated total $50.00" in guest.press(page, "Remove TEN").text


def test_the_best_deal_goes_on_the_cart_with_the_reasons_for_the_rest(guest, shirt):
    factories.coupon("TEN", percent="10", is_public=True)
    factories.coupon("TWENTY", amount="20", is_public=True)
    page = guest.press(guest.add(shirt), "Find my best deal")
    assert Cart.objects.get().coupon_codes == ["TWENTY"]
    assert "TEN cannot be combined" in page.text


def test_a_claimed_coupon_can_be_put_on_the_cart_from_the_account(buyer, guest, shirt):
    factories.coupon("SECRET", percent="10")
    buyer.add(shirt)
    page = buyer.press(buyer.open("/coupons/"), "Keep for later", code="secret")
    assert "Estimated total $45.00" in buyer.press(page, "Use on my cart").text
    assert "Sign in to keep a discount" in guest.forge("/coupons/", code="secret").text
    assert Claim.objects.count() == 1


def test_adding_more_than_is_left_says_what_the_cart_has_already(guest, shirt):
    guest.add(shirt, 10)
    assert "Only 10 of Shirt (M) left, and your cart has 10 already." in guest.add(shirt).text
