"""The chat's cards, pressed over a real socket with no model."""

import json
from pathlib import Path

import pytest
from django.conf import settings
from drf_spectacular.generators import SchemaGenerator

from chat.models import Conversation
from shop.accounts import tokens
from shop.content.models import Policy
from shop.core.models import Shop
from shop.deposits import services as deposits
from shop.operations import audit
from shop.orders import deliveries, funds
from shop.orders.changes import Actor, changing
from shop.orders.models import Order
from shop.payments import charges, sources
from shop.project.asgi import site
from shop.refunds.models import Return
from shop.sales.models import Category
from tests.chat.wire import Chat, Server
from tests.shop import factories
from tests.shop.payments.trade import fresh
from tests.shop.storefront.filling import MARKUP, fill
from tests.shop.storefront.visitor import Page

pytestmark = pytest.mark.django_db(transaction=True)


class Widget:
    """Does with a card what the widget's script does."""

    def __init__(self, server, user):
        self.user, self.url = user, server.url
        self.chat = Chat(server.url, {"Authorization": f"Bearer {tokens.issue(user, 'Tests')}"})

    def call(self, tool, **arguments):
        return self._card(self.chat.call(tool, **arguments))

    def press(self, card, words, typed=None):
        for tag, given in card.elements:
            if tag == "button" and "data-clerk-call" in given and words in given["text"]:
                return self.call(given["data-clerk-call"], **json.loads(given["data-arguments"]))
            if tag == "button" and "data-clerk-form" in given and words in given["text"]:
                return self.form(given["data-clerk-form"], **json.loads(given["data-arguments"]))
        form, button = card.button(words)
        assert (typed or {}).keys() <= form.values.keys()
        fields = [[name, str(value)] for name, value in (form.values | (typed or {})).items()]
        kind = "form" if "data-clerk-next" in button else "call"
        return self._card(self.chat.ask(kind, tool=form.attributes["data-tool"], fields=fields))

    def form(self, tool, **arguments):
        return self._card(self.chat.ask("form", tool=tool, arguments=arguments))

    def approve(self, card, words, typed=None):
        """Press, and approve what comes up."""
        self.press(card, words, typed)
        assert self.frame["type"] == "approval"
        return self._card(self.chat.approve(self.frame))

    def _card(self, frames):
        (self.frame,) = frames.all("tool_result") + frames.all("approval") or [frames.one("form")]
        assert self.frame.get("ok", True), self.frame
        # A card that fails is drawn from its schema, and has none of the shop's classes.
        assert 'class="pile' in self.frame["html"], self.frame
        return Page(self.frame["html"])


@pytest.fixture
def widget(shop):
    server = Server(site)
    made = Widget(server, factories.customer())
    yield made
    made.chat.close()
    server.wait_until_idle()
    server.stop()


def test_every_card_that_the_api_names_has_a_template(db):
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    operations = [each for path in paths if "/api/" in path for each in paths[path].values()]
    named = {each.get("x-agent", {}).get("card") for each in operations} - {None}
    folder = Path(settings.PACKAGE_DIR).parent / "templates/cards"
    assert named == {file.stem for file in folder.glob("*.html")}


def test_buttons_alone_buy_with_a_coupon_and_faster_shipping(widget, shirt):
    factories.coupon("TEN", percent="10", is_public=True)
    express = factories.shipping("15.00", "Express")
    Policy.objects.create(title="Terms", slug="terms", body="Be kind.")
    card = widget.press(widget.call("products_list", q="shirt"), "Choose")
    card = widget.press(card, "Add to cart", {"variant": shirt.large.pk})
    card = widget.press(widget.press(card, "One more"), "Find my best deal")
    card = widget.press(widget.press(card, "Use on my cart"), "Choose the address and shipping")
    quote = widget.press(card, "Review order", {"shipping_method": express.pk})
    for words in [
        "Shirt L · 2 × $60.00",
        "1 Main Street",
        "Shipping (Express) $15.00",
        "Discount TEN -$12.00",
        "Tax $0.00",
        "Total $123.00",
        "From your deposit $123.00",
    ]:
        assert words in quote.text
    assert "/policies/terms/" in quote.links
    widget.chat.approve(widget.frame)
    assert Order.objects.get().total == 12300


def test_buttons_alone_get_the_cart_back_and_cancel_a_top_up(widget, shirt):
    order = factories.order(widget.user, {shirt: 2}, "card")
    cart = widget.approve(widget.call("orders_retrieve", id=order.pk), "get my cart back")
    assert "Shirt" in cart.text
    top_up = deposits.top_up(widget.user, 2000, sources.choose(widget.user, "bank_transfer"))
    widget.approve(widget.call("deposit_retrieve"), "Cancel this top-up")
    assert (fresh(order).status, fresh(top_up).status) == ("cancelled", "cancelled")


def test_the_card_of_a_cancelled_transfer_asks_for_a_bank_account(widget, shirt):
    order = factories.order(widget.user, {shirt: 1}, "bank_transfer")
    payment = funds.payments_of(order).get()
    charges.mark_received(payment, factories.owner())
    card = widget.approve(widget.form("orders_cancel", id=order.pk), "Review the cancellation")
    card = widget.press(card, "Where should the refund go?")
    widget.approve(card, "Use this account", {"bank_account": "Sam, 12345678"})
    assert fresh(payment).refund_account == "Sam, 12345678"


def test_buttons_alone_pay_change_cancel_and_repeat_an_order(widget, shirt):
    order = factories.order(widget.user, {shirt: 1}, "bank_transfer")
    card = widget.press(widget.call("orders_list"), "Show order")
    card = widget.press(card, "Pay what is due")
    assert card.button("Review the payment")[0].values["payment"] != "deposit"
    card = widget.approve(card, "Review the payment", {"payment": "deposit"})
    card = widget.press(card, "Change the address")
    card = widget.approve(card, "Review the change", {"new_address.line1": "2 New Road"})
    card = widget.approve(widget.press(card, "Swap size"), "Review the swap")
    assert "2 New Road" in card.text
    assert order.lines.get().variant == shirt.large
    card = widget.press(card, "Change the payment method")
    card = widget.approve(card, "Review the payment", {"payment": "bank_transfer"})
    assert "Transfer $65.00" in card.text
    card = widget.approve(widget.press(card, "Cancel the order"), "Review the cancellation")
    assert deposits.balance(widget.user) == 100000
    assert "Your cart is empty" in widget.press(widget.press(card, "Order again"), "Remove").text
    assert audit.faults() == []


def test_buttons_alone_turn_an_unpaid_order_to_cash_on_delivery(widget, shirt):
    Shop.objects.update(cash_on_delivery_limit=10000)
    order = factories.order(widget.user, {shirt: 1}, "card")
    form = widget.form("orders_pay", id=order.pk)
    assert "Cash on delivery" in form.text
    card = widget.approve(form, "Review the payment", {"payment": "cash_on_delivery"})
    assert card.text.count("ready, to pay on delivery") == 1
    assert "Pay what is due" not in card.text
    assert "Cash on delivery" not in widget.press(card, "Change the payment method").text


def test_buttons_alone_confirm_receipt_exchange_return_and_withdraw(widget, shirt):
    order = factories.order(widget.user, {shirt: 2})
    with changing(order.pk, Actor.staff(None)) as change:
        deliveries.ship(change, deliveries.Tracking("Post", "T1"))
    card = widget.approve(widget.call("orders_retrieve", id=order.pk), "Confirm receipt")
    card = widget.press(card, "Exchange items")
    widget.approve(card, "Review the exchange", {"items.0.variant": shirt.large.pk})
    card = widget.approve(widget.call("returns_list"), "Cancel this request")
    card = widget.approve(widget.press(card, "Return items"), "Review the return")
    widget.approve(widget.press(card, "Withdraw from"), "Review the withdrawal")
    assert list(Return.objects.values_list("kind", "status")) == [
        ("withdrawal", "approved"),
        ("return", "approved"),
        ("exchange", "cancelled"),
    ]


def test_cards_leave_out_the_list_of_countries_and_a_guests_forms(widget, shirt):
    order = factories.order(widget.user, {shirt: 1})
    cards = [
        widget.call("cart_add", variant=shirt.pk),
        widget.call("orders_quote"),
        widget.call("orders_create", payment="deposit"),
        widget.call("orders_retrieve", id=order.pk),
    ]
    for card in cards:
        assert "Zimbabwe" not in card.text
        assert not any("email" in form.values for form in card.forms)
        assert len(card.html) < 8_000


def test_a_categorys_button_lists_its_products(widget):
    hats = Category.objects.create(name="Hats", slug="hats")
    factories.variant(name="Fedora", categories=[hats])
    factories.variant(name="Kettle")
    card = widget.press(widget.call("categories_list"), "Hats")
    assert ("Fedora" in card.text, "Kettle" in card.text) == (True, False)


def test_a_read_only_token_cannot_hand_over_or_delete_a_chat(widget, client):
    headers = {"Authorization": f"Bearer {tokens.issue(widget.user, 'Look', read_only=True)}"}
    chat = Chat(widget.url, headers, conversation=widget.chat.id)
    assert chat.call("cart_retrieve").one("tool_result")["ok"]
    assert chat.call("handoff_create").types == ["error", "done"]
    assert chat.ask("delete", id=chat.id).types == ["error", "done"]
    chat.close()
    assert client.post("/chat/handoff/", headers=headers).status_code == 403
    assert Conversation.objects.get().handler == "clerk"


def test_the_deposit_is_topped_up_from_its_card(widget):
    card = widget.approve(widget.call("deposit_retrieve"), "Review the payment", {"amount": "10"})
    assert any("/sandbox/" in link for link in card.links)


def test_markup_shows_as_text_in_every_card(widget):
    first, fresh, back = fill(widget.user, 1, MARKUP)
    Policy.objects.create(title=MARKUP, slug="care", body=f"Wool {MARKUP}")
    for tool, arguments in [
        *((name, {}) for name in ("products_list", "favourites_list", "cart_retrieve")),
        *((name, {}) for name in ("orders_list", "returns_list", "deposit_retrieve")),
        *((name, {"product": first.product_id}) for name in ("reviews_list", "questions_list")),
        *(("orders_retrieve", {"id": order.pk}) for order in (fresh, back)),
        ("products_retrieve", {"id": first.product_id}),
        ("policies_search", {"q": "wool"}),
        ("orders_quote", {}),
        ("orders_cancel", {"id": fresh.pk, "reason": MARKUP}),
    ]:
        card = widget.call(tool, **arguments)
        assert MARKUP in card.text, tool
        assert "planted" not in [tag for tag, _given in card.elements], tool
