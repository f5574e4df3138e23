"""Policies of a developer's own, through every surface. Each call writes to the rows that an order
locks, on a connection of its own, so one that is made under a lock times out."""

import threading
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.core.management.base import SystemCheckError
from django.db import transaction
from django.db.models import F

from shop.accounts import tokens
from shop.accounts.models import Address
from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.carts.models import Cart
from shop.core import callouts
from shop.core.errors import ShopError
from shop.orders import amendments, checkout
from shop.orders.models import Order
from shop.payments import sources
from shop.pricing.policies import Rate, TaxRates
from shop.project.asgi import site
from shop.refunds import decisions, requests
from shop.sales.models import Variant
from tests.chat.wire import Chat, Server
from tests.scripted_model import ScriptedModel, call, say
from tests.shop import factories as make
from tests.shop.backoffice.test_actions import act
from tests.shop.storefront.test_orders import review
from tests.shop.storefront.visitor import Visitor
from tests.shop.trade import balance, by_customer, by_staff, refused, text

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("books")]

PERCENTS = {"97201": 10, "97035": 20}
ELSEWHERE = make.ADDRESS | {"postcode": "97035"}
PAY = "Place order and pay"
service = SimpleNamespace()


def take_the_locks(name):
    service.asked.append(name)
    with transaction.atomic():
        Cart.objects.update(owner=F("owner"))
        Order.objects.update(email=F("email"))
        Variant.objects.update(stock=F("stock"))


class Tax:
    def rates(self, sale):
        take_the_locks("tax")
        return service.tax(sale)


class Shipping:
    def rates(self, sale):
        take_the_locks("shipping")
        return service.shipping(sale)


@pytest.fixture(autouse=True)
def policies(settings):
    """Tax by postcode, and shipping at 1.00 for each 100 grams."""
    settings.SHOP_TAX, settings.SHOP_SHIPPING = f"{__name__}.Tax", f"{__name__}.Shipping"
    service.asked = []
    service.tax = lambda sale: TaxRates([PERCENTS[sale.to.postcode]] * len(sale.items), 0)
    service.shipping = lambda sale: [Rate(7, "Courier", sale.grams)]


@pytest.fixture
def mug():
    made = make.variant("20.00", grams=500)
    made.large = make.variant("30.00", grams=800, of=made)
    return made


@pytest.fixture
def user(mug):
    """With a mug in the cart, which comes to 27.00."""
    carts.add(Shopper(made := make.customer()), mug.pk)
    return made


@pytest.fixture
def order(user):
    made = make.order(user, {})
    service.asked.clear()
    return made


def owed(order):
    order.refresh_from_db()
    assert not order.due
    return text(order.owed)


@pytest.mark.postgres
@pytest.mark.parametrize("headers", [{}, {"Idempotency-Key": "once"}])
def test_the_api_charges_what_it_quoted_and_asks_each_policy_once_a_request(api, user, headers):
    client, body = api(user), {"payment": "deposit", "shipping_method": 7}
    quote = client.post("/api/v1/orders/quote/", body)
    made = client.post("/api/v1/orders/", body, headers=headers | {"If-Match": quote["ETag"]})
    assert (quote.json()["total"], made.json()["total"]) == ("27.00", "27.00")
    assert (service.asked, balance(user)) == (["shipping", "tax"] * 2, "973.00")


def test_the_clerk_previews_and_orders_and_passes_a_refusal_on(user, monkeypatch):
    ordering = call("orders_create", payment="deposit")
    server = Server(site)
    with ScriptedModel(ordering, say("Sorry."), ordering, say("Done.")) as model:
        for name, value in model.env.items():
            monkeypatch.setenv(name, value)
        try:
            chat = Chat(server.url, {"Authorization": f"Bearer {tokens.issue(user, 'Chat')}"})
            working, service.tax = service.tax, None
            assert not chat.say("Check out").all("approval")
            assert "tax_unavailable" in str(model.requests[-1].result)
            service.tax = working
            approval = chat.say("Try again").one("approval")
            chat.send("approve", id=approval["id"])
            chat.until()
            chat.close()
        finally:
            server.stop()
    assert "$27.00" in approval["html"] and balance(user) == "973.00"


def test_a_repeated_order_is_answered_while_the_policy_is_down(api, user):
    client, body, key = api(user), {"payment": "deposit"}, {"Idempotency-Key": "once"}
    first = client.post("/api/v1/orders/", body, headers=key).json()
    service.tax = None
    assert client.post("/api/v1/orders/", body, headers=key).json()["id"] == first["id"]


def test_the_pages_find_the_best_coupon_and_check_out_with_one_question_each(user):
    for number in range(4):
        make.coupon(f"OFF{number}", amount="1.00", stackable=True, is_public=True)
    buyer = Visitor(user)
    buyer.press(buyer.open("/cart/"), "Find my best deal")
    page = buyer.open("/checkout/")
    assert service.asked == ["shipping", "tax"] * 2
    buyer.press(page, f"{PAY} $22.60")
    assert balance(user) == "977.40"


def test_an_answer_that_changed_since_the_quote_is_shown_before_it_is_paid(user):
    buyer = Visitor(user)
    page = buyer.open("/checkout/")
    service.shipping = lambda sale: [Rate(7, "Courier", 900)]
    page = buyer.press(page, f"{PAY} $27.00")
    assert "from $5.00 to $9.00" in page.text and not Order.objects.exists()
    buyer.press(page, f"{PAY} $31.00")
    assert balance(user) == "969.00"


def test_a_cart_that_changes_while_the_policy_answers_is_asked_about_again(user, mug):
    def slowly(sale):
        carts.set_quantity(Shopper(user), mug.pk, 3)
        return [Rate(7, "Courier", sale.grams)]

    service.shipping = slowly
    assert text(make.order(user, {}).shipping) == "15.00"


def test_a_cart_that_never_stops_changing_is_refused(user, mug):
    service.shipping = lambda sale: carts.add(Shopper(user), mug.pk) or [Rate(7, "Courier", 1)]
    with refused("changed"):
        make.order(user, {})


@pytest.mark.postgres
@pytest.mark.parametrize("who", ["", "staff/"])
def test_the_api_moves_and_swaps_an_order_as_it_previewed(api, order, user, mug, who):
    client = api(make.owner() if who else user)
    swap = {"items": [{"line": order.goods[0].pk, "variant": mug.large.pk}]}
    for name, body, total in [("address", {"new_address": ELSEWHERE}, 29), ("swap", swap, 44)]:
        path = f"/api/v1/{who}orders/{order.pk}/{name}/"
        preview = client.post(f"{path}preview/", body)
        assert f"The total is now ${total}.00" in " ".join(preview.json()["steps"])
        client.post(path, body, headers={"If-Match": preview["ETag"]})
        assert owed(order) == f"{total}.00"


def test_the_pages_move_and_swap_an_order(order, user, mug):
    buyer, line = Visitor(user), order.goods[0].pk
    buyer.press(review(buyer, order, "address", postcode="97035"), "Confirm the change")
    assert owed(order) == "29.00"
    page = review(buyer, order, "swap", {f"variant-{line}": mug.large.pk, f"quantity-{line}": 1})
    buyer.press(page, "Confirm the change")
    assert owed(order) == "44.00"


def test_the_admin_moves_and_swaps_an_order(client, order, mug):
    client.force_login(make.owner())
    assert "now $29.00" in act(client, order, "address", preview="1", **ELSEWHERE).text
    act(client, order, "address", **ELSEWHERE)
    assert owed(order) == "29.00"
    line = order.goods[0].pk
    act(client, order, "swap", **{f"variant-{line}": mug.large.pk, f"quantity-{line}": 1})
    assert owed(order) == "44.00"


def move(order, source=None, **changes):
    address = Address(**make.ADDRESS | changes)
    callouts.atomic(lambda: by_customer(order, amendments.change_address, address, source))


def test_a_move_that_changes_no_answer_keeps_the_orders_own_prices(order):
    service.tax = lambda sale: TaxRates([50], 50)
    service.shipping = lambda sale: [Rate(7, "Courier", 9999)]
    move(order, name="Kim")
    assert service.asked == []
    move(order, line1="2 Main Street")
    assert (owed(order), order.line1) == ("27.00", "2 Main Street")


def test_a_dearer_postcode_that_is_not_paid_for_is_undone(order, user, later):
    move(order, sources.choose(user, "card"), postcode="97035")
    move(order, postcode="97035", line1="2 Main Street")
    assert text(order.due) == "2.00"
    later(days=8)
    assert (owed(order), order.postcode) == ("27.00", "97201")


def test_a_move_is_refused_while_a_policy_is_down_or_where_it_does_not_deliver(order):
    service.tax = None
    with refused("tax_unavailable"):
        move(order, postcode="97035")
    service.shipping = lambda sale: [Rate(7, "Courier", 1)] * (sale.to.postcode == "97201")
    with refused("no_shipping"):
        move(order, postcode="97035")
    assert (owed(order), order.postcode) == ("27.00", "97201")


def test_lines_of_one_class_keep_their_own_rates_through_a_swap_and_an_exchange(user, mug):
    service.tax = lambda sale: TaxRates([0, Decimal("8.87549")], 0)
    coat = make.variant("200.00")
    order, longer = make.order(user, {coat: 2}), make.variant("300.00", of=coat)
    service.tax = None
    swaps = [amendments.Swap(order.goods[1].pk, longer.pk)]
    callouts.atomic(lambda: by_customer(order, amendments.swap, swaps))
    service.asked.clear()
    request = by_customer(make.deliver(order), requests.request_exchange, swaps)
    by_staff(order, decisions.receive, request.pk, restock=True)
    assert [line.tax_rate for line in order.goods] == [0, *[Decimal("8.8755")] * 3]
    assert service.asked == []


def test_a_transaction_that_cannot_start_again_is_told_what_to_use(user):
    with pytest.raises(RuntimeError, match=r"callouts\.atomic"), transaction.atomic():
        make.order(user, {})
    assert service.asked == []


COURIER = Rate(7, "Courier", 500)
NONSENSE = {
    "tax": [
        *(None, {}, 10, TaxRates([], 0), TaxRates([10, 10], 0), TaxRates([10], None)),
        *(TaxRates([each], 0) for each in (-1, 101, 7.25, "7", None, False, Decimal("NaN"))),
    ],
    "shipping": [
        *(None, 500, [None], [COURIER, COURIER], iter([COURIER])),
        *([replace(COURIER, price=each)] for each in (-1, 4.99, "5", None, False, 10**15)),
        *([replace(COURIER, name=each)] for each in ("", None, "x" * 101)),
        *([replace(COURIER, id=each)] for each in ("ups", 0, 2**63)),
        *([replace(COURIER, free_above=each)] for each in (-1, 75.0, False)),
    ],
}


@pytest.mark.parametrize("kind", NONSENSE)
def test_nonsense_is_refused_and_logged(user, caplog, kind):
    for answer in NONSENSE[kind]:
        caplog.clear()
        setattr(service, kind, lambda sale, answer=answer: answer)
        with refused(f"{kind}_unavailable"):
            make.order(user, {})
        assert f"{__name__}.{kind.title()} gave no answer" in caplog.text
    assert (Order.objects.count(), balance(user)) == (0, "1000.00")


def test_a_failure_is_a_refusal_that_shows_nothing_of_the_error(api, user):
    def fail(sale):
        raise ConnectionError("key=secret")

    buyer = Visitor(user)
    page, service.tax = buyer.open("/checkout/"), fail
    page = buyer.press(page, PAY)
    reply = api(user).post("/api/v1/orders/", {"payment": "deposit"})
    assert (reply.status_code, reply.json()["errors"][0]["code"]) == (409, "tax_unavailable")
    for said in (page.text, reply.json()["errors"][0]["detail"]):
        assert "work out the tax just now" in said and "secret" not in said
    assert PAY not in page.text and not Order.objects.exists()


def test_a_policy_that_hangs_is_waited_for_once(user, settings):
    settings.SHOP_POLICY_TIMEOUT = timedelta(seconds=0.5)
    buyer, over = Visitor(user), threading.Event()
    service.shipping = lambda sale: over.wait(60)
    try:
        page = buyer.open("/checkout/")
    finally:
        over.set()
    assert "get shipping prices just now" in page.text and PAY not in page.text
    assert service.asked == ["shipping"]


def test_calls_that_hang_take_only_so_many_threads_and_give_them_back(settings, monkeypatch):
    settings.SHOP_POLICY_TIMEOUT = timedelta(seconds=0.05)
    monkeypatch.setattr(callouts, "_threads", threading.BoundedSemaphore(2))
    over, before = threading.Event(), set(threading.enumerate())
    try:
        for _ in range(5):
            with pytest.raises(TimeoutError):
                callouts.ask(over.wait, 60)
        hung = set(threading.enumerate()) - before
    finally:
        over.set()
    assert len(hung) == 2
    for thread in hung:
        thread.join()
    settings.SHOP_POLICY_TIMEOUT = timedelta(seconds=10)
    assert callouts.ask(abs, -1) == 1


def test_a_policy_turns_a_sale_down_in_its_own_words(user):
    def refuse(sale):
        raise ShopError("fragile", "Mugs do not survive the trip.")

    service.shipping = refuse
    with pytest.raises(ShopError, match="Mugs do not survive"):
        checkout.quote(Shopper(user), checkout.Choices())


def test_the_check_command_names_a_slip_in_the_settings(settings):
    call_command("check")
    settings.SHOP_TAX, settings.SHOP_SHIPPING = f"{__name__}.Taxes", f"{__name__}.move"
    settings.SHOP_CHECKOUT_FORMS = ["shop.storefront.forms.checkout.CheckoutSection"]
    with pytest.raises(SystemCheckError) as caught:
        call_command("check")
    assert all(each in str(caught.value) for each in ('"Taxes"', "`rates`", "`prefix`"))
