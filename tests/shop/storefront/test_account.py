import re

import pytest
from django.core import mail

from shop.accounts import tokens
from shop.accounts.models import User
from shop.carts.models import CartLine
from shop.deposits import services as deposits
from shop.payments import sandbox, sources
from shop.payments.models import Payment
from tests.shop import factories
from tests.shop.storefront.visitor import Visitor


def emailed_link():
    return re.search(r"http://\S+", mail.outbox[-1].body)[0]


def test_a_guest_signs_up_keeps_the_cart_and_verifies_the_email(guest, shirt):
    guest.add(shirt)
    page = guest.open("/accounts/signup/")
    guest.press(page, "Sign up", email="new@example.com", password1="a long pass phrase")
    user = User.objects.get(email="new@example.com")
    assert CartLine.objects.get().cart.owner == f"user:{user.pk}"
    guest.press(guest.open(emailed_link()), "Confirm")
    assert user.emailaddress_set.get().verified


def test_a_forgotten_password_is_reset(guest):
    user = factories.customer()
    guest.press(guest.open("/accounts/password/reset/"), "Reset", email=user.email)
    words = {"password1": "another pass phrase", "password2": "another pass phrase"}
    guest.press(guest.open(emailed_link()), "Change password", words)
    page = guest.open("/account/")
    assert "not correct" in guest.press(page, "Sign in", login=user.email, password="old").text
    page = guest.press(page, "Sign in", login=user.email, password=words["password1"])
    assert page.path == "/account/"
    assert "Sign in" in guest.press(page, "Sign out").text


def test_the_name_is_changed(buyer):
    assert "Hello, Sam" in buyer.press(buyer.open("/account/"), "Save", name="Sam").text


def test_an_address_is_added_once_made_the_default_and_deleted(buyer):
    page = buyer.open("/account/addresses/new/")
    for _twice in range(2):
        buyer.press(page, "Save", factories.ADDRESS, line1="9 Work Street")
    home, work = buyer.user.addresses.all()
    book = buyer.press(buyer.open(f"/account/addresses/{work.pk}/"), "Save", is_default="on")
    assert list(buyer.user.addresses.all()) == [work, home]
    buyer.press(book, "Delete")
    assert buyer.user.addresses.get() == home


def test_a_top_up_by_transfer_starts_once_and_says_how_to_pay(buyer):
    page = buyer.open("/account/deposit/")
    assert "above zero" in buyer.press(page, "Top up", amount="0").fault_at("amount")
    for _twice in range(2):
        shown = buyer.press(page, "Top up", amount="25.50", payment="bank_transfer")
    assert Payment.objects.get().amount == 2550
    assert "Transfer $25.50" in shown.text


@pytest.mark.django_db(transaction=True)
def test_a_top_up_by_card_goes_to_the_gateway_and_a_declined_one_says_so(buyer):
    page = buyer.press(buyer.open("/account/deposit/"), "Top up", amount="10", payment="card")
    assert page.path.startswith("/sandbox/")
    sandbox.decline(Payment.objects.get())
    assert Payment.objects.get().failure in buyer.open("/account/deposit/").text
    assert deposits.balance(buyer.user) == 100000


def test_a_saved_card_is_removed(buyer):
    sandbox.save_method(buyer.user)
    assert "No saved cards" in buyer.press(buyer.open("/account/payment-methods/"), "Remove").text


def test_a_token_is_shown_once_and_stops_working_when_revoked(buyer):
    form = buyer.open("/account/tokens/")
    secret = re.search(r'value="(shop_[^"]+)', buyer.press(form, "Make", name="Script").html)[1]
    assert tokens.find(secret).user == buyer.user
    again = buyer.press(form, "Make", name="Script")
    assert (secret in again.html, buyer.user.tokens.count()) == (False, 1)
    buyer.press(again, "Revoke")
    assert tokens.find(secret) is None


def test_a_token_can_be_made_read_only(buyer):
    buyer.press(buyer.open("/account/tokens/"), "Make", name="Reports", read_only="on")
    assert buyer.user.tokens.get().read_only


def test_an_account_with_money_in_it_is_not_offered_deletion(buyer):
    page = buyer.open("/account/data/")
    assert "Your deposit holds $1,000.00" in page.text
    assert "/account/data/delete/" not in page.links


def test_deleting_the_account_takes_the_password_and_a_confirmation_and_signs_out(shop):
    user = factories.customer("0", password="a long pass phrase")
    leaver = Visitor(user)
    assert leaver.forge("/account/data/delete/", sure="on").path == "/accounts/reauthenticate/"
    leaver = Visitor(user)
    page = leaver.open("/account/data/delete/")
    page = leaver.press(page, "Confirm", password="a long pass phrase")
    assert "required" in leaver.press(page, "for good").fault_at("sure")
    assert User.objects.get(pk=user.pk).is_active
    page = leaver.press(page, "for good", sure="on")
    assert "Your account is deleted" in page.text
    assert not User.objects.get(pk=user.pk).is_active
    assert leaver.open("/account/").path == "/accounts/login/"


def test_another_customer_cannot_read_or_delete_what_is_in_an_account(buyer):
    user, stranger = buyer.user, Visitor(factories.customer())
    address, method, secret = (
        user.addresses.get(),
        sandbox.save_method(user),
        tokens.issue(user, ""),
    )
    assert stranger.open(f"/account/addresses/{address.pk}/").status == 404
    assert stranger.forge(f"/account/addresses/{address.pk}/delete/").status == 404
    assert stranger.forge(f"/account/payment-methods/{method.pk}/delete/").status == 404
    stranger.forge(f"/account/tokens/{user.tokens.get().pk}/delete/")
    assert user.addresses.exists()
    assert sources.saved_methods(user).exists()
    assert tokens.find(secret)
