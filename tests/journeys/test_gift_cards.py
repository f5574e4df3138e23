"""A gift card, from the shop's window to the clerk."""

import json

from playwright.sync_api import expect

from chat.models import Approval, Conversation, Entry, Memory, Trace
from shop.accounts.models import User
from shop.demo import store
from shop.deposits import services as deposits
from shop.giftcards.models import GiftCard
from tests.chat import browser
from tests.journeys.steps import PHONE, approve, open_chat, press
from tests.journeys.test_accessibility import serious_faults
from tests.scripted_model import call
from tests.shop.giftcards.cards import emailed_codes, on_sale


def test_a_card_is_bought_for_a_friend_who_redeems_it_through_the_clerk(visit, model):
    page = visit(store.SHOPPER, on_sale("5.00").product.get_absolute_url(), viewport=PHONE)
    press(page, "Add to cart")
    page.get_by_role("dialog").get_by_role("button", name="Check out").click()
    page.wait_for_url("**/checkout/*")
    assert serious_faults(page) == []
    page.get_by_label("Their email").fill("friend@example.com")
    with page.expect_response("**/checkout/*"):
        page.get_by_label("Their email").blur()
    press(page, "Place order and pay $5.00")
    expect(page.get_by_text("Gift cards go by email to")).to_be_visible()
    friend, (code,) = User.objects.get(email=GiftCard.objects.get().email), emailed_codes()

    before = deposits.balance(friend)
    model.script(call("gift_cards_redeem", code=code), f"I have redeemed {code}.")
    page = visit(friend.email, "/gift-cards/")
    assert serious_faults(page) == []
    widget = open_chat(page)
    browser.say(page, f"please redeem my gift card {code.lower()}")
    expect(widget).to_contain_text("Move $5.00 to your deposit")
    assert deposits.balance(friend) == before
    approve(widget)
    expect(widget).to_contain_text("I have redeemed")
    assert deposits.balance(friend) == before + 500
    kept = [list(each.objects.values()) for each in (Conversation, Entry, Memory, Approval, Trace)]
    assert code[:9] not in json.dumps(kept, default=str).upper()
