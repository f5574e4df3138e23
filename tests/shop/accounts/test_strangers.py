"""What someone who has paid nothing can make the shop send or hold."""

from itertools import count

import pytest

from shop.core.models import Shop
from shop.deposits import services as deposits
from shop.orders import holds
from shop.orders.models import Hold, Order
from shop.payments import sandbox, sources
from shop.payments.models import Payment
from shop.privacy import erasure
from shop.reviews import questions
from tests.shop import factories as make
from tests.shop.accounts.conftest import Person, inbox, links
from tests.shop.trade import in_stock

pytestmark = pytest.mark.usefixtures("books", "bank")
PAT, TRANSFER = "pat@example.com", "bank_transfer"
serial = count()


@pytest.fixture
def bank(db, time_machine):
    time_machine.move_to("2030-01-01 09:00Z")  # far from the end of any limit's period
    Shop.objects.filter(pk=Shop.current().pk).update(bank_details="Bank")


def send(browser, path, **body):
    return browser.post(f"/api/v1/{path}/", body, "application/json")


def order(browser, variant, quantity=1, payment=TRANSFER, email=None, coupon=None):
    send(browser, "cart/items", variant=variant.pk, quantity=quantity)
    if coupon:
        send(browser, "cart/coupons", codes=[coupon])
    email = email or f"guest{next(serial)}@example.com"
    return send(browser, "orders", payment=payment, email=email, new_address=make.ADDRESS)


def move(browser, number, street):
    return send(browser, f"orders/{number}/address", new_address=make.ADDRESS | {"line1": street})


def code_of(response):
    return response.json()["errors"][0]["code"]


def test_changes_to_an_unpaid_order_and_their_emails_are_capped_but_not_cancelling():
    number = order(guest := Person(), make.variant(), email=PAT).json()["id"]
    answers = [move(guest, number, f"{n} Spam Street").status_code for n in range(15)]
    assert answers == [200] * 10 + [429] * 5
    assert send(guest, f"orders/{number}/cancel").status_code == 200
    assert len(inbox(PAT)) == 10


def test_a_flood_under_an_address_does_not_keep_out_the_mail_of_a_paid_order(mailoutbox):
    variant = make.variant()
    for n in range(12):
        stranger, alias = Person(REMOTE_ADDR=f"192.0.2.{n}"), f"pat+{n}@example.com"
        number = order(stranger, variant, email=alias).json()["id"]
        send(stranger, "orders/send-link", number=number, email=alias)
    inbox(PAT)
    assert sum(each.to[0].startswith("pat+") for each in mailoutbox if each.to) == 10 + 5

    number = order(pat := Person(), variant, payment="card", email=PAT).json()["id"]
    sandbox.pay(Payment.objects.get(subject=number))
    send(pat, "orders/send-link", number=number, email=PAT)
    assert send(pat, f"orders/{number}/cancel").status_code == 200
    assert len(inbox(PAT)) == 3


def test_password_mail_is_capped_and_the_page_says_so(time_machine):
    make.customer(email=PAT)
    for _ in range(7):
        time_machine.shift(60)
        page = Person().ask_to_reset(PAT)
    assert len(links(PAT, "reset/key")) == len(inbox(PAT)) == 5
    assert "too many emails" in page.text


def test_mail_to_other_spellings_does_not_keep_a_customer_from_their_password(joined, time_machine):
    joined(PAT)
    for n in range(6):
        time_machine.shift(60)
        Person().ask_to_reset(f"pat+{n}@example.com")
    Person().ask_to_reset(PAT)
    assert len(links(PAT, "reset/key")) == 1


def test_signing_up_and_leaving_again_and_again_is_capped(mailoutbox):
    for n in range(8):
        (stranger := Person()).sign_up(f"pat+{n}@example.com")
        erasure.erase(stranger.user)
    inbox(PAT)
    assert len(mailoutbox) == 5 + 1


def test_one_network_cannot_have_any_number_of_people_mailed(mailoutbox, time_machine):
    for n in range(65):
        time_machine.shift(5)
        Person(REMOTE_ADDR=f"2001:db8::{n}").post(
            "/accounts/password/reset/", {"email": f"person{n}@example.com"}
        )
    assert len(mailoutbox) == 60


@pytest.mark.parametrize(("payment", "most"), [(TRANSFER, 100), ("card", 250)])
def test_a_guest_holds_a_limited_number_of_units(payment, most):
    variant = make.variant("1.00", in_stock=999)
    refusal = order(Person(), variant, most + 1, payment)
    assert f"up to {most} items" in refusal.text
    assert order(Person(), variant, most, payment).status_code == 201
    assert code_of(order(Person(), variant, 1, payment)) == "too_much_unpaid"
    assert in_stock(variant) == 999 - most


def test_new_sessions_emails_and_accounts_on_one_network_share_an_allowance(joined, later):
    variant = make.variant()
    browsers = [Person(REMOTE_ADDR=f"2001:db8::{n}") for n in range(4)]
    browsers += [joined(f"free{n}@example.com", REMOTE_ADDR=f"2001:db8::f{n}") for n in range(2)]
    assert [order(each, variant).status_code for each in browsers] == [201] * 5 + [409]

    assert order(browsers[0], variant, payment="card").status_code == 201
    assert order(Person(REMOTE_ADDR="192.0.2.1"), variant).status_code == 201
    later(days=8)
    holds.forget_settled()
    assert not Hold.objects.exists()
    assert order(browsers[0], variant).status_code == 201


def test_an_account_has_one_allowance_on_every_network():
    free, variant = make.customer("0.00"), make.variant(in_stock=999)
    answers = []
    for n in range(2):
        (browser := Person(REMOTE_ADDR=f"192.0.2.{n}")).force_login(free)
        answers.append(order(browser, variant, 60).status_code)
    assert answers == [201, 409]


def signed_in(user):
    (browser := Person()).force_login(user)
    return browser


def test_untracked_stock_is_not_capped():
    assert order(Person(), make.variant(in_stock=None), 500).status_code == 201


def test_an_account_holds_twenty_times_what_it_has_paid_in():
    variant, customer = make.variant("1.00", in_stock=999), make.customer("25.00")
    make.order(customer, {variant: 10})
    assert order(browser := signed_in(customer), variant, 500).status_code == 201
    assert not Hold.objects.exists(), "It takes nothing from the neighbours' allowance."
    assert code_of(order(browser, variant, 1)) == "too_much_unpaid"


@pytest.mark.parametrize("spent", [False, True])
def test_small_change_lifts_no_cap(spent):
    customer = make.customer("0.50")
    if spent:
        make.order(customer, {make.variant("0.50"): 1})
    refusal = order(signed_in(customer), make.variant("1.00", in_stock=999), 500)
    assert "You can top up your deposit" in refusal.text


def test_a_cent_from_a_deposit_lifts_no_cap_on_changes_or_email():
    browser = signed_in(make.customer("0.01", PAT))
    send(browser, "cart/items", variant=make.variant().pk)
    number = send(browser, "orders", payment=TRANSFER, from_deposit="0.01").json()["id"]
    answers = [move(browser, number, f"{n} Spam Street").status_code for n in range(12)]
    assert (answers.count(200), len(inbox(PAT))) == (10, 10)


def test_asking_to_pay_a_paid_order_another_way_is_capped():
    number = order(guest := Person(), make.variant(), payment="card", email=PAT).json()["id"]
    sandbox.pay(Payment.objects.get())
    path = f"orders/{number}/change-payment"
    answers = [send(guest, path, payment="card").status_code for _ in range(12)]
    assert answers == [200] * 10 + [429] * 2


def test_a_large_first_order_is_told_a_way_that_works():
    variant = make.variant("1.00", in_stock=999)
    assert "You can pay by card" in order(guest := Person(), variant, 150).text
    body = {"email": PAT, "new_address": make.ADDRESS}
    assert send(guest, "orders", payment="card", **body).status_code == 201

    guest = Person()
    assert "sign up, top up your deposit" in order(guest, variant, 600).text
    guest.sign_up(PAT)
    sandbox.pay(deposits.top_up(guest.user, 60_000, sources.choose(guest.user, "card")))
    assert send(guest, "orders", payment="deposit", **body).json()["status"] == "confirmed"


def test_a_swap_or_another_way_to_pay_cannot_pass_the_cap():
    endless = make.variant(in_stock=None)
    counted = make.variant(in_stock=999, of=endless)
    placed = order(guest := Person(), endless, 500).json()
    items = [{"line": placed["lines"][0]["id"], "variant": counted.pk, "quantity": 500}]
    assert code_of(send(guest, f"orders/{placed['id']}/swap", items=items)) == "too_much_unpaid"

    number = order(guest, counted, 200, "card").json()["id"]
    assert code_of(send(guest, f"orders/{number}/pay", payment=TRANSFER)) == "too_much_unpaid"
    assert send(guest, f"orders/{number}/pay", payment="card").status_code == 200


@pytest.mark.parametrize(("limit", "each_way"), [(3, 1), (5, 2), (25, 2), (40, 4)])
def test_unpaid_orders_cannot_use_up_a_coupon(limit, each_way):
    variant, coupon = make.variant(), make.coupon("FEW", percent=10, total_limit=limit)
    for payment in (TRANSFER, "card"):
        answers = [order(Person(), variant, payment=payment, coupon="FEW") for _ in range(5)]
        assert [each.status_code for each in answers].count(201) == each_way
    assert coupon.uses.count() == Order.objects.count() == 2 * each_way
    assert (
        order(Person(REMOTE_ADDR="192.0.2.1"), variant, coupon="FEW").json()["discount"] == "5.00"
    )


def test_neither_money_nor_another_way_to_pay_lifts_the_cap_on_a_coupon():
    variant, browser = make.variant(), signed_in(make.customer("1000.00"))
    make.coupon("FEW", percent=10, total_limit=25)
    assert [order(browser, variant, coupon="FEW").status_code for _ in range(3)] == [201, 201, 409]
    number = order(browser, variant, payment="card").json()["id"]
    assert code_of(send(browser, f"orders/{number}/pay", payment=TRANSFER)) == "too_much_unpaid"


@pytest.mark.parametrize("typed", [PAT, "pat+x@example.com"])
def test_a_coupon_that_a_stranger_holds_under_an_address_is_freed_by_its_reader(joined, typed):
    variant, pat = make.variant(), joined(PAT)
    make.coupon("ONCE", percent=10, customer_limit=1)
    number = order(Person(), variant, email=typed, coupon="ONCE").json()["id"]
    send(pat, "cart/items", variant=variant.pk)
    assert "the link that we emailed you" in send(pat, "cart/coupons", codes=["ONCE"]).text
    pat.get(links(typed, "orders/link")[-1])
    assert send(pat, f"orders/{number}/cancel").status_code == 200
    assert order(pat, variant, coupon="ONCE").json()["discount"] == "10.00"


def test_top_ups_by_an_unverified_account_send_a_limited_number_of_emails():
    user = make.customer("0.00", PAT)
    for _ in range(7):
        deposits.top_up(user, 1000, sources.choose(user, TRANSFER))
    assert len(inbox(PAT)) == 5


def test_free_accounts_cannot_flood_staff_with_questions():
    product, owner = make.variant().product_id, make.owner()
    for _ in range(25):
        questions.ask(make.customer("0.00"), product, "Why?")
    assert (len(inbox(owner.email)), questions.unanswered().count()) == (20, 25)


def test_asking_for_a_return_and_taking_it_back_is_capped():
    number = order(guest := Person(), make.variant(), payment="card").json()["id"]
    sandbox.pay(Payment.objects.get())
    items = [{"line": make.deliver(Order.objects.get()).lines.get().pk}]
    for _ in range(5):
        asked = send(guest, f"orders/{number}/return", items=items).json()["returns"]
        send(guest, f"returns/{max(each['id'] for each in asked)}/cancel")
    assert send(guest, f"orders/{number}/return", items=items).status_code == 429
    assert send(guest, f"orders/{number}/withdraw").status_code == 200


def test_orders_that_cost_nothing_are_rate_limited_too():
    gift = make.variant("0.00")
    assert [order(Person(), gift).status_code for _ in range(31)] == [201] * 30 + [429]
