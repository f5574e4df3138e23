"""Guided mode on the demo shop, over the socket. Each test is many short conversations."""

import json
import re
from contextlib import closing

import pytest

from chat.core import runtime
from chat.models import Approval, Conversation, Entry, Memory, Trace
from shop.accounts import tokens
from shop.accounts.models import User
from shop.api import examples
from shop.demo import past, store
from shop.discovery import demand
from shop.discovery.models import MissedSearch
from shop.orders.models import Order
from shop.sales.models import Product, Variant
from tests.chat.wire import Chat
from tests.scripted_model import say
from tests.shop.giftcards.cards import issued


@pytest.fixture
def connect(server, demo):
    def connect(email=store.SHOPPER, **query):
        if email not in headers:
            key = tokens.issue(User.objects.get(email=email), "test")
            headers[email] = {"Authorization": f"Bearer {key}"}
        return closing(Chat(server.url, headers[email], **query))

    headers = {}
    return connect


def answer(frames):
    """The kind of the first thing that is shown, and its tool or its code."""
    shown = ("tool_result", "form", "approval", "notice", "error")
    first = next(frame for frame in frames if frame["type"] in shown)
    return first["type"], first.get("code") or first["tool"]


def called(frames):
    return frames.one("tool_call")["tool"], frames.one("tool_call")["arguments"]


def test_a_first_message_gets_what_it_asks_for(connect):
    past.load()
    wanted = {
        "I want to return something": ("form", "orders_return"),
        "I want to delete my account": ("tool_result", "account_links"),
        "I'd like to leave a review": ("form", "reviews_write"),
        "please cancel my newsletter": ("notice", "unanswered"),
        "I've forgotten my password": ("tool_result", "account_links"),
        "how can I sign up": ("tool_result", "account_links"),
        "hi": ("notice", "greeting"),
        "thanks": ("notice", "thanks"),
        "help": ("notice", "help"),
        "where is my stuff": ("tool_result", "orders_list"),
        "agent": ("approval", "handoff_create"),
        "how much is shipping": ("tool_result", "shipping_estimate"),
        "are the boots under warranty": ("tool_result", "policies_search"),
        "what are your opening hours": ("notice", "unanswered"),
        "how high is mount everest": ("notice", "unanswered"),
        "black everyday t-shirt size M": ("tool_result", "products_list"),
        "reviews of the white linen shirt": ("tool_result", "reviews_list"),
    }
    said = {}
    for text in wanted:
        with connect() as chat:
            said[text] = chat.say(text)
    assert {text: answer(frames) for text, frames in said.items()} == wanted
    assert "My orders" in said["hi"].one("suggestions")["html"]
    assert "handoff_create" in said["please cancel my newsletter"].one("suggestions")["html"]
    assert 'type="checkbox"' in said["I want to return something"].one("form")["html"]
    assert "$" in said["how much is shipping"].one("tool_result")["html"]

    shipped = Order.objects.filter(customer__email=store.SHOPPER, status="shipped")[0].pk
    with connect() as chat:
        assert called(chat.say(f"track order {shipped}")) == ("orders_retrieve", {"id": shipped})
        # The order on screen has left, so it is not the one that "my order" means.
        assert not any(frame["type"] == "tool_result" for frame in chat.say("cancel my order"))
        assert called(chat.say("do you ship to Norway?"))[1] == {"country": "Norway"}
    with connect(store.OWNER, staff=1) as chat:
        assert called(chat.say("today's orders")) == ("staff_orders_list", {"placed": "today"})
        for text in ("orders to ship", "what needs packing today?"):
            assert called(chat.say(text)) == ("staff_orders_list", {"status": "to_ship"})


def test_short_answers_lead_from_a_search_to_an_approval_that_no_words_give(connect):
    shirt = Product.objects.get(name="Everyday T-Shirt")
    sizes = {each.label: each.pk for each in Variant.objects.filter(product=shirt)}
    with connect() as chat:
        chat.say("black everyday t-shirt size M")
        opened = {"id": shirt.pk, "variant": sizes["Black / M"]}
        assert called(chat.say("the first one")) == ("products_retrieve", opened)
        assert called(chat.say("does it run small?"))[1] == {"product": shirt.pk}
        assert called(chat.say("large"))[1]["variant"] == sizes["Black / L"]
        assert answer(chat.say("add it in XXXL")) == ("notice", "which")
        assert called(chat.say("white, small")) == ("cart_add", {"variant": sizes["White / S"]})
        assert chat.say("make it three").one("tool_result")["data"]["count"] == 3
        assert chat.say("remove the t-shirt").one("tool_result")["data"]["count"] == 0

    with connect() as chat:
        page = {"rows": {"products_list": str(shirt.pk)}}
        assert called(chat.say("is this in stock?", **page))[1] == {"id": shirt.pk}
        chat.say("size M please", **page)
        assert answer(chat.say("don't add it", **page)) == ("notice", "no")
        [line] = chat.say("add it to my cart", **page).one("tool_result")["data"]["lines"]
        assert line["options"].endswith("/ M")
        assert answer(chat.say("checkout", **page)) == ("form", "orders_create")

        approval = chat.call("orders_create", payment="deposit").one("approval")
        for text in ("yes", "ok go ahead", "place the order"):
            frames = chat.say(text)
            assert "Buy now" in frames.one("notice")["message"]
            assert "settled" not in frames.types
        assert not Order.objects.exists()
        order = chat.approve(approval).one("tool_result")["data"]["id"]

        cancelling = chat.say(f"cancel order {order}").one("approval")
        assert (cancelling["tool"], cancelling["arguments"]) == ("orders_cancel", {"id": order})
        assert chat.say("no").one("settled")["state"] == "withdrawn"
    assert Order.objects.get().status != "cancelled"


def missed():
    demand.store()
    return list(MissedSearch.objects.values_list("words", flat=True))


def test_a_gift_cards_code_is_used_whole_and_never_searched_for(connect):
    code, before = issued("5.00").code, missed()
    wanted = {
        code: ("tool_result", "gift_cards_balance"),
        code.lower().replace("-", " "): ("tool_result", "gift_cards_balance"),
        f"how much is on {code}?": ("tool_result", "gift_cards_balance"),
        f"use my gift card {code}": ("tool_result", "cart_apply_coupons"),
        f"pay with gift card {code}": ("tool_result", "cart_apply_coupons"),
        f"apply {code}": ("tool_result", "cart_apply_coupons"),
        f"add gift card {code} to my balance": ("approval", "gift_cards_redeem"),
    }
    with connect() as chat:
        chat.call("cart_add", variant=Variant.objects.get(product__name__contains="Compass").pk)
        said = {text: chat.say(text) for text in wanted}
        assert {text: answer(frames) for text, frames in said.items()} == wanted
        assert all(each["ok"] for frames in said.values() for each in frames.all("tool_result"))
        assert "Discount code or gift card" in chat.say("use a gift card").one("form")["html"]
        assert called(chat.say(code)) == ("cart_apply_coupons", {"codes": [code]})
        chat.say(f"do you sell teapots {code}")
    kept = [list(each.objects.values()) for each in (Conversation, Entry, Memory, Approval, Trace)]
    everywhere = json.dumps([kept, set(missed()) - set(before)], default=str).upper()
    # Digits, and the letters of hexadecimal, also stand in ids and times.
    telling = [group for group in code.split("-")[:-1] if re.search("[G-Y]", group)]
    assert not [group for group in telling if re.search(rf"\b{group}\b", everywhere)]


def test_a_request_ticks_the_item_that_it_names_and_is_no_missed_search(connect):
    past.load()
    before = set(missed())

    def ticked(text):
        with connect() as chat:
            return re.findall(r" checked>([^<]+)", chat.say(text).one("form")["html"])

    assert ticked("I want to return the vase") == ["Ribbed Ceramic Vase"]
    assert ticked("I want to return something") == []
    with connect() as chat:
        chat.say("cancel the vase")
        chat.say("do you sell trombones?")
    assert set(missed()) - before == {"trombones"}


def test_asking_for_a_person_is_not_taken_for_what_it_is_about(connect):
    wanted = {
        "talk to a person": {},
        "Can I speak to someone please?": {},
        "I was charged twice": {"summary": "I was charged twice"},
    }
    with connect() as chat:
        assert {text: chat.say(text).one("approval")["arguments"] for text in wanted} == wanted


def test_every_example_belongs_to_an_operation_and_none_reaches_a_model(connect, model):
    tools = runtime.site().toolbox
    assert [name for name in examples.written() if name not in tools] == []
    model.script(say("Hello."))
    with connect() as chat:
        chat.say("Hello")
    sent = str(model.requests[0].body)
    assert "products_list" in sent
    assert not any(len(each) > 25 and each in sent for each in tools["products_list"].examples)


def test_an_id_that_is_named_is_no_quantity():
    route = runtime.router(for_staff=False).route("Add variant 41 to my cart")
    assert (route.tool.name, route.arguments, route.lookup) == ("cart_add", {"variant": 41}, None)


@pytest.mark.parametrize("words", ["Do you sell knives?", "I need a compass", "do you have mugs?"])
def test_a_wish_for_a_thing_that_no_example_names_is_a_search(words):
    route = runtime.router(for_staff=False).route(words)
    assert route.is_sure_read and route.tool.name == "products_list"


@pytest.mark.parametrize(
    "words",
    [
        "Hi, I'd like to exchange my water bottle for a bigger one, and my desk lamp for one "
        "that is less bright and runs on batteries rather than on USB.",
        "2 Wool Street Sydney NSW 2000",
        "Flat 3, 18 Mill Road, Cambridge CB1 2AD",
    ],
)
def test_a_message_that_names_products_by_the_way_is_not_searched_for(connect, model, words):
    model.script(say("Let me look."))
    with connect() as chat:
        frames = chat.say(words)
    assert "products_list" not in [frame["tool"] for frame in frames.all("tool_result")]
    assert "calling the tool products_list" not in model.requests[0].user
