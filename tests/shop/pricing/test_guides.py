"""The examples in the guides to fees, tax and shipping, run as written."""

import json
import sys
from types import ModuleType

import pytest
from django.contrib.auth.models import Group

from shop.orders.models import Order
from tests.loopback import Loopback
from tests.shop import factories as make
from tests.shop.storefront.visitor import Visitor
from tests.shop.trade import refused, text
from tests.test_docs import examples

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("books")]


@pytest.fixture
def follow(settings, monkeypatch):
    """Does what a page says, down to its example of this module and the settings after it."""

    def do(page, last):
        chosen, module = {}, None
        for code in examples(f"extending/{page}.md"):
            name = code.partition("\n")[0].removeprefix("# ").removesuffix(".py").replace("/", ".")
            if name == "my_settings":
                exec(code, chosen)
            elif module and module.__name__ == last:
                break
            else:
                monkeypatch.setitem(sys.modules, name, module := ModuleType(name))
                exec(code, vars(module))
        for name in filter(str.isupper, chosen):
            setattr(settings, name, chosen[name])
        return module

    return do


@pytest.fixture
def user():
    make.shipping("5.00"), make.tax("10")
    return make.customer()


def test_a_small_order_pays_a_fee(follow, user):
    follow("fees", "mystore.fees")
    orders = [make.order(user, {make.variant(price): 1}) for price in ("19.99", "20.00")]
    assert [text(order.subtotal) for order in orders] == ["22.99", "20.00"]


def test_a_section_asks_for_a_note_and_adds_a_fee(follow, user):
    follow("fees", "mystore.delivery")
    buyer, typed = Visitor(user), {"delivery-note": "Ring twice", "delivery-upstairs": "on"}
    buyer.add(make.variant("50.00"))
    page = buyer.press(buyer.open("/checkout/"), "Update the total", typed)
    buyer.press(page, "Place order and pay $70.40")
    assert Order.objects.get().metadata == {"delivery": {"note": "Ring twice", "upstairs": True}}


def test_an_app_keeps_its_data_on_a_cart_and_an_order(follow, user, rf):
    records, request = follow("fees", "mystore.records"), rf.get("/")
    request.user = user
    records.remember_referrer(request, "kim")
    records.remember_booking(make.order(user, {make.variant(): 1}), 12)
    assert Order.objects.get().metadata == {"referrer": "kim", "warehouse": {"booking": 12}}


def test_a_courier_is_offered_beside_the_table(follow, user):
    follow("tax-and-shipping", "mystore.shipping")
    light, heavy = make.variant("100.00"), make.variant(grams=5001)
    orders = [make.order(user, {light: count}, shipping_method=1_000_001) for count in (1, 2)]
    assert [text(order.shipping) for order in orders] == ["9.00", "0.00"]
    with refused("unknown_shipping_method"):
        make.order(user, {heavy: 1}, shipping_method=1_000_001)


def test_a_charity_pays_no_tax(follow, user):
    follow("tax-and-shipping", "mystore.exemptions")
    assert text(make.order(user, {make.variant(): 1}).tax) == "5.50"
    user.groups.add(Group.objects.create(name="Charities"))
    assert make.order(user, {make.variant(): 1}).tax == 0


class TaxServer(Loopback):
    def handle(self, request, body):
        asked = json.loads(body)
        answer = {"percents": [8.875] * len(asked["classes"]), "shipping_percent": 0}
        status = {"10001": 200, "97201": 503}.get(asked["postcode"], 404)
        request.answer(status, json.dumps(answer).encode(), {})


def test_a_tax_service_is_asked_over_http(follow, user, settings, monkeypatch):
    def order(postcode):
        place = {"postcode": postcode, "region": "NY" if postcode == "10001" else "OR"}
        return make.order(user, {thing: 1}, new_address=make.ADDRESS | place)

    follow("tax-and-shipping", "mystore.tax")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    thing = make.variant("100.00")
    with TaxServer() as server:
        settings.TAX_SERVICE_URL = server.origin
        assert text(order("10001").tax) == "8.88"
        with refused("unknown_postcode"):
            order("97000")
        with refused("tax_unavailable"):
            order("97201")
