from datetime import timedelta

import pytest
from django.utils import timezone

from chat.models import Outcome
from shop.accounts import tokens
from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.orders.models import Order
from tests.chat.mcp.client import connected
from tests.chat.wire import Chat
from tests.shop import factories as make
from tests.shop.storefront.visitor import Visitor


@pytest.fixture
def ann(transactional_db):
    make.shipping()
    user = make.customer()
    carts.add(Shopper(user), make.variant().pk, 1)
    return user


def by_page(user):
    visitor = Visitor(user)
    visitor.press(visitor.open("/checkout/"), "Place order and pay")


def attribution():
    order = Order.objects.get()
    return order.channel, order.conversation and str(order.conversation)


def test_an_order_placed_in_the_chat_knows_its_conversation(ann, chat_of):
    chat = chat_of(ann)
    chat.approve(chat.call("orders_create", payment="deposit").one("approval"))
    assert attribution() == ("chat", chat.id)


def test_an_order_on_the_page_was_helped_by_an_answer_of_the_last_day(ann, chat_of):
    chat = chat_of(ann)
    chat.call("products_list")
    by_page(ann)
    assert attribution() == ("helped", chat.id)


def test_a_guests_order_is_helped_by_the_chat_of_the_same_browser(ann, server):
    guest = Visitor()
    guest.client.get("/chat/session/")
    jar = "; ".join(f"{each.key}={each.value}" for each in guest.client.cookies.values())
    chat = Chat(server.url, {"Origin": server.url, "Cookie": jar})
    chat.call("cart_add", variant=make.variant().pk)
    chat.close()
    body = {"payment": "card", "email": "guest@example.com", "new_address": make.ADDRESS}
    guest.client.handler.enforce_csrf_checks = False
    assert guest.client.post("/api/v1/orders/", body, "application/json").status_code == 201
    assert attribution() == ("helped", chat.id)


def test_an_old_answer_an_opened_chat_and_another_persons_chat_are_no_help(ann, chat_of):
    chat_of(ann).call("products_list")
    Outcome.objects.update(answered=timezone.now() - timedelta(hours=25))
    chat_of(ann)
    chat_of(make.customer()).call("products_list")
    by_page(ann)
    assert attribution() == ("page", None)


def test_no_header_or_field_passes_an_order_off_as_the_chats(ann, chat_of, api):
    own = chat_of(ann).id
    headers = {"X-Clerk-Conversation": own, "chat.conversation": own, "chat.mcp": "1"}
    body = {"payment": "deposit", "channel": "chat", "conversation": own}
    assert api(ann).post("/api/v1/orders/", body, headers=headers).status_code == 201
    assert attribution() == ("api", None)


def test_an_outside_assistants_order_is_not_the_chats(ann, server, signed_in):
    with connected(server.url, tokens.issue(ann, "Assistant")) as assistant:
        asked = assistant.call("orders_create", payment="deposit")
    browser, page = signed_in(ann), f"/chat/approve/{asked['approval']}/"
    browser.post(page, {"verdict": "approve", "card": browser.get(page).context["approval"].pk})
    assert attribution() == ("mcp", None)
    assert not Outcome.objects.exists()
