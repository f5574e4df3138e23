import re

import pytest
from django.test import Client

from shop.accounts import marketing
from shop.accounts.models import MarketingConsent
from shop.accounts.shopper import Shopper
from shop.carts import services as carts
from shop.carts.models import CartLine
from shop.core.site_url import absolute_url
from shop.privacy import erasure
from shop.reminders import results
from shop.reminders import services as reminders
from shop.reminders.models import Reminder
from shop.sales.models import Variant
from shop.storefront import layout
from tests.shop import factories as make
from tests.shop.storefront.visitor import Visitor

PAT = "pat@example.com"


@pytest.fixture
def mug(db):
    switch(True)
    return make.variant("12.00", name="Mug")


def switch(on):
    reminders.switch(on)
    layout.forget()


@pytest.fixture
def reminded(later, mailoutbox):
    def wait(**span):
        later(**span or {"hours": 5})
        return [each for each in mailoutbox if "left something" in each.subject]

    return wait


def begin(variant, email=PAT, guest="one", network="10.0.0.1", is_ticked=True):
    shopper = Shopper(guest=guest, client=network)
    carts.add(shopper, variant.pk)
    reminders.watch(shopper, email, is_ticked=is_ticked)
    return shopper


def at_the_checkout(variant, **typed):
    visitor = Visitor()
    visitor.add(variant, 2)
    page = visitor.open("/checkout/")
    assert "marketing" not in page.button("Review order")[0].values, "It starts unticked."
    return visitor, visitor.press(page, "Review order", **typed)


def test_a_guest_who_ticks_is_reminded_once_and_gets_the_cart_on_another_device(mug, reminded):
    visitor, page = at_the_checkout(mug, email="pat@example.co", marketing="on", name="BUY PILLS")
    assert not reminded(hours=3)
    visitor.press(page, "Review order", email=PAT)
    assert not reminded(hours=3), "The wait starts again at each visit."
    [email] = reminded()
    assert email.to == [PAT] and "2 × Mug: $24.00" in email.body and "PILLS" not in email.body
    assert [each.email for each in marketing.subscribers()] == [PAT]
    assert "Mug" in Visitor().open(re.search(r"/cart/\S+", email.body)[0]).text
    assert "marketing" not in visitor.open("/checkout/").button("Review order")[0].values
    assert len(reminded(days=40)) == 1
    visitor.open("/checkout/")
    assert len(reminded()) == 1, "Nor is the same cart recalled a month later."


def test_nobody_is_reminded_without_consent(mug, reminded):
    at_the_checkout(mug, email=PAT)
    changed_mind = begin(mug, "sam@example.com")
    reminders.watch(changed_mind, "sam@example.com", is_ticked=False)
    assert not reminded() and not MarketingConsent.objects.exists()


def test_consent_that_was_given_elsewhere_counts(mug, reminded):
    user = make.customer("0.00", PAT)
    marketing.record(PAT, True, marketing.Source.IMPORT)
    carts.add(Shopper(user), mug.pk)
    Visitor(user).open("/checkout/")
    assert len(reminded()) == 1
    erasure.erase(user)
    assert not Reminder.objects.exists()


def test_only_checkouts_since_the_switch_count(mug, reminded):
    begin(mug, "sam@example.com")
    switch(False)
    at_the_checkout(mug, email=PAT, marketing="on")
    switch(True)
    assert not reminded()


def test_a_tick_at_an_order_is_consent_with_reminders_off(mug):
    switch(False)
    visitor, page = at_the_checkout(mug, email=PAT, marketing="on", payment="card", **make.ADDRESS)
    assert not marketing.accepts(PAT)
    visitor.press(page, "Place order")
    assert marketing.accepts(PAT)


@pytest.mark.parametrize(
    "since",
    [
        lambda mug: make.order(make.customer(email=PAT), {make.variant(): 1}),
        lambda mug: CartLine.objects.all().delete(),
        lambda mug: CartLine.objects.update(variant=make.variant()),
        lambda mug: Variant.objects.update(stock=0),
        lambda mug: Variant.objects.update(is_active=False),
    ],
    ids=["ordered", "emptied", "refilled", "sold out", "withdrawn"],
)
def test_no_reminder_goes_once_it_is_pointless(mug, reminded, since):
    begin(mug)
    since(mug)
    assert not reminded() and not Reminder.objects.exists()


def test_one_click_unsubscribes_and_a_strangers_tick_does_not_undo_it(mug, reminded):
    begin(mug)
    [email] = reminded()
    link = email.extra_headers["List-Unsubscribe"].strip("<>")
    assert link in email.body
    assert email.extra_headers["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    service, path = Client(enforce_csrf_checks=True), link.removeprefix(absolute_url(""))
    assert service.get(path).status_code == 200 and marketing.accepts(PAT)
    assert service.post(path[:-2] + "/").status_code == 404 and marketing.accepts(PAT)
    for _twice in range(2):
        answer = service.post(path, {"List-Unsubscribe": "One-Click"})
        assert answer.status_code == 200 and not marketing.accepts(PAT)
    reminded(days=31)
    begin(make.variant(), guest="two")
    begin(make.variant(), "pat+2@example.com", guest="three")
    assert len(reminded()) == 1 and not marketing.subscribers().exists()


def test_a_stranger_reaches_a_mailbox_once_and_few_mailboxes(mug, reminded):
    for n in range(3):
        begin(make.variant(), f"Pat+{n}@example.com", guest=f"a{n}", network=f"10.0.1.{n}")
    assert len(reminded()) == 1
    for n in range(reminders.A_DAY_FROM_ONE_NETWORK + 2):
        begin(mug, f"victim{n}@example.com", guest=f"b{n}")
    assert len(reminded()) == 1 + reminders.A_DAY_FROM_ONE_NETWORK


def test_the_owner_sees_what_was_sent_and_recovered(mug, reminded, client):
    for name in ("pat", "sam", "kim"):
        begin(mug, f"{name}@example.com", guest=name)
    reminded()
    reminded(hours=1)
    pat = make.customer(email=PAT)
    make.order(pat, {mug: 2})
    make.order(pat, {mug: 1})
    make.order(make.customer(email="sam@example.com"), {mug: 1}, "card")
    reminded(days=8)
    make.order(make.customer(email="kim@example.com"), {mug: 1})
    assert results.results() == results.Results(reminded=3, recovered=1, sales=2400)
    client.force_login(make.owner())
    assert "$24.00" in client.post("/admin/emails/", {"reminders": "off"}, follow=True).text
    assert "Turn reminders on" in client.get("/admin/emails/").text
