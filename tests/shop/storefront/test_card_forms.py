"""The forms that the chat opens, and staff's cards, over a real socket with no model."""

import re

import pytest
from django.db import connection
from django.template.loader import render_to_string
from django.test.utils import CaptureQueriesContext

from chat.core import runtime
from shop.accounts import tokens
from shop.jobs import services as jobs
from shop.orders import funds
from shop.orders.models import Order
from shop.payments import charges
from shop.refunds.models import Return
from tests.chat.wire import Chat
from tests.shop import factories
from tests.shop.storefront.filling import MARKUP, fill
from tests.shop.storefront.test_cards import widget
from tests.shop.storefront.visitor import Page

__all__ = ["widget"]
pytestmark = pytest.mark.django_db(transaction=True)

IDS = {
    *("id", "ids", "variant", "product", "products", "line", "parcel", "address", "order", "zone"),
    *("saved_method", "shipping_method", "customer", "parent", "categories", "amount_for"),
}
ADDRESS = {"name": "A Guest", "line1": "1 Main Street", "city": "Portland", "region": "OR"}
TYPED = {f"new_address.{name}": value for name, value in {**ADDRESS, "postcode": "97205"}.items()}


@pytest.fixture
def staff(widget):
    shopper = widget.chat
    bearer = f"Bearer {tokens.issue(factories.owner(), 'Tests')}"
    widget.chat = Chat(widget.url, {"Authorization": bearer}, staff=1)
    yield widget
    shopper.close()


def as_guest(widget):
    widget.chat.close()
    widget.chat = Chat(widget.url, {"Origin": widget.url})


@pytest.mark.parametrize("who", ["widget", "staff"])
def test_no_form_asks_for_an_id_or_shows_a_hint_for_a_model(who, request):
    chat = request.getfixturevalue(who)
    _first, fresh, _back = fill(chat.user, 1, "Shirt")
    tools = [each for each in runtime.tools_of_kind(for_staff=who == "staff") if each.listed]
    asked = [(tool.name, {}) for tool in tools if tool.schema.get("properties")]
    asked += [(x.name, {"id": fresh.pk}) for x in tools if "orders/{id}/" in x.operation.path]
    faults = []
    for name, given in asked:
        for form in chat.chat.ask("form", tool=name, arguments=given).all("form"):
            page = Page(form["html"])
            typed = [at["name"] for tag, at in page.elements if at.get("type") == "number"]
            faults += [
                (name, x) for x in typed if IDS & {re.sub(r"\.[\d*]+", "", x).split(".")[-1]}
            ]
            faults += [(name, x) for x in re.findall(r"\w+_\w+|\b[Ii][Dd]s?\b|`|Null", page.text)]
    assert len(asked) > 40
    assert faults == []


def test_a_return_starts_from_the_delivered_orders_with_tick_boxes(widget, shirt):
    kettle = factories.variant(name="Kettle")
    older = factories.deliver(factories.order(widget.user, {shirt: 1, kettle: 1}))
    newer = factories.deliver(factories.order(widget.user, {kettle: 1}))
    factories.order(widget.user, {shirt: 1})
    card = widget.form("orders_return")
    assert [form.values["id"] for form in card.forms] == [str(newer.pk), str(older.pk)]
    boxes = [at for _tag, at in card.elements if at.get("type") == "checkbox"]
    assert ["checked" in box for box in boxes] == [False] * 3
    fields = [["id", str(older.pk)], [boxes[-1]["name"], boxes[-1]["value"]]]
    approval = widget.chat.ask("call", tool="orders_return", fields=fields).one("approval")

    again = Page(widget.chat.ask("edit", id=approval["id"]).one("form")["html"])
    assert [at["value"] for _tag, at in again.elements if "checked" in at] == [boxes[-1]["value"]]
    widget.chat.approve(
        widget.chat.ask("call", tool="orders_return", fields=fields).one("approval")
    )
    assert str(Return.objects.get().items.get().line_id) == boxes[-1]["value"]


def test_cancel_lists_only_the_orders_that_can_be_cancelled_with_their_items(widget, shirt):
    delivered = factories.deliver(factories.order(widget.user, {shirt: 1}))
    assert "cannot be done for any" in widget.form("orders_cancel").text
    assert not widget.form("orders_cancel", id=delivered.pk).forms
    one, two = (
        factories.order(widget.user, {factories.variant(name=x): 1}) for x in ("Mug", "Pan")
    )
    card = widget.form("orders_cancel", reason="Too slow")
    assert [word in card.text for word in ("Mug", "Pan", "Shirt")] == [True, True, False]
    widget.approve(widget.press(card, f"Choose order {one.pk}"), "Review the cancellation")
    assert Order.objects.get(status="cancelled", cancel_reason="Too slow") == one
    assert f"Order {two.pk}" in widget.form("orders_cancel").text


def test_a_form_says_nothing_of_another_customers_order(widget, shirt):
    theirs = factories.order(factories.customer(), {shirt: 1})
    card = widget.form("orders_change_address", id=theirs.pk)
    assert ("Shirt" in card.text, card.forms) == (False, [])


def test_a_guest_gives_an_address_chooses_shipping_and_can_change_both(widget, shirt):
    express = factories.shipping("15.00", "Express")
    as_guest(widget)
    assert "Your cart is empty" in widget.form("orders_create").text
    form = widget.press(widget.call("cart_add", variant=shirt.pk), "Order as a guest")
    assert "notice" not in form.html
    typed = TYPED | {"email": "guest@example.com"}
    form = widget.press(form, "Continue", typed | {"new_address.country": "FR"})
    assert ("notice--error" in form.html, form.forms[0].values["new_address.city"]) == (
        1,
        "Portland",
    )
    form = widget.press(form, "Continue", typed | {"new_address.country": "US"})
    assert "deposit" not in form.text.lower()
    widget.press(form, "Review order", {"shipping_method": express.pk, "payment": "bank_transfer"})

    form = Page(widget.chat.ask("edit", id=widget.frame["id"]).one("form")["html"])
    assert form.forms[0].values["shipping_method"] == str(express.pk)
    widget.approve(form, "Review order")
    order = Order.objects.get()
    assert (order.email, order.shipping, order.city) == ("guest@example.com", 1500, "Portland")
    assert funds.payments_of(order).get().gateway == "bank_transfer"


def test_checking_out_with_no_address_opens_the_form_and_is_no_mistake(widget, shirt):
    widget.user.addresses.all().delete()
    form = widget.press(widget.call("cart_add", variant=shirt.pk), "Check out")
    assert (widget.frame["type"], "notice" in form.html) == ("form", False)
    widget.approve(widget.press(form, "Continue", TYPED), "Review order")
    assert Order.objects.get().status == "confirmed"


def test_a_transfer_that_comes_later_is_news_and_the_deposit_is_not(widget, shirt):
    for payment in ("deposit", "bank_transfer"):
        widget.call("cart_add", variant=shirt.pk)
        widget.chat.approve(widget.chat.call("orders_create", payment=payment).one("approval"))
    order = Order.objects.get(status="unpaid")
    charges.mark_received(funds.payments_of(order).get(), factories.owner())
    jobs.sweep()
    told = widget.chat.until("notice")[-1]
    assert (told["news"], "$55.00" in told["message"]) == (f"order-{order.pk}-paid", True)
    assert "Paid" in Page(told["html"]).text


def test_one_more_on_an_older_cart_card_counts_from_the_cart_as_it_is(widget, shirt):
    older = widget.call("cart_add", variant=shirt.pk)
    widget.call("cart_add", variant=shirt.pk, quantity=2)
    widget.press(older, "One more")
    assert widget.frame["data"]["lines"][0]["quantity"] == 4


def test_the_card_of_an_order_takes_three_queries(widget, shirt):
    widget.call("orders_retrieve", id=factories.order(widget.user, {shirt: 1}).pk)
    with CaptureQueriesContext(connection) as queries:
        render_to_string("cards/order.html", {"data": widget.frame["data"], "user": widget.user})
    assert len(queries) <= 3


def test_staffs_cards_are_designed_and_show_markup_as_text(staff):
    first, _fresh, back = fill(staff.user, 1, MARKUP)
    for tool, arguments in [
        *((f"staff_{name}_list", {}) for name in ("orders", "returns", "products", "customers")),
        *((f"staff_reports_{name}", {}) for name in ("revenue", "best_sellers", "tax")),
        ("staff_reports_low_stock", {"level": 1000}),
        ("staff_orders_retrieve", {"id": back.pk}),
        ("staff_products_retrieve", {"id": first.product_id}),
        ("staff_variants_retrieve", {"variant": first.pk}),
        ("staff_customers_retrieve", {"id": staff.user.pk}),
    ]:
        card = staff.call(tool, **arguments)
        assert "planted" not in [tag for tag, _given in card.elements], tool
        assert not re.search(r"(?<![$\d,])\d+\.\d\d\b", card.text), tool


def test_a_new_price_is_approved_by_name_and_beside_the_old(staff, shirt):
    frames = staff.chat.call("staff_variants_update", variant=shirt.pk, regular_price="78.4")
    text = Page(frames.one("approval")["html"]).text
    assert str(shirt) in text
    assert "$50.00 → $78.40" in text


def test_a_saved_address_is_chosen_and_changed_in_the_designed_form(widget):
    widget.user.addresses.update(line2="Flat 9")
    form = widget.press(widget.form("addresses_update"), "Change")
    sent = form.forms[0].values | {"line1": "2 New Road", "line2": ""}
    fields = [[name, str(value)] for name, value in sent.items()]
    approval = widget.chat.ask("call", tool="addresses_update", fields=fields).one("approval")
    assert "1 Main Street → 2 New Road" in Page(approval["html"]).text
    widget.chat.approve(approval)
    assert widget.user.addresses.values_list("line1", "line2").get() == ("2 New Road", "")
