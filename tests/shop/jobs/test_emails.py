"""The emails as a customer gets them."""

import re
from email import message_from_bytes, policy
from html import unescape
from io import BytesIO
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from shop.accounts.models import Address
from shop.backoffice import email_samples
from shop.core.models import Shop
from shop.core.site_url import absolute_url
from shop.jobs import mail
from shop.orders import amendments, deliveries, funds
from shop.orders.deliveries import Tracking
from shop.orders.models import Parcel
from shop.payments import sandbox, sources
from shop.refunds import decisions, requests
from tests.shop import factories as make
from tests.shop.payments.trade import buy
from tests.shop.staff import in_role
from tests.shop.storefront.visitor import Page
from tests.shop.trade import by_customer, by_staff, line_ids

pytestmark = pytest.mark.django_db
#: Gmail cuts off HTML beyond about this.
CLIPPED = 102_000


@pytest.fixture
def theirs(later, mailoutbox):
    def read(order, **span):
        later(**span)
        found = [each for each in mailoutbox if each.to == [order.email]]
        mailoutbox.clear()
        return found

    return read


def html(email):
    return email.alternatives[0].content


def test_an_order_sends_one_email_for_each_thing_that_matters(theirs):
    order, payment = buy()
    assert not theirs(order), "They are still on the gateway's page."
    sandbox.pay(payment)
    by_staff(order, deliveries.prepare)
    parcel = by_staff(order, deliveries.ship, Tracking("UPS", "1Z1", "https://ups.example/1Z1"))
    for status in ("in_transit", "out_for_delivery", "delivered"):
        by_staff(order, deliveries.track, parcel.pk, Parcel.Status(status))
    asked = by_customer(order, requests.request_return, {line_ids(order)[0]: 1})
    by_staff(order, decisions.approve, asked.pk, "Use the same box.")
    by_staff(order, decisions.receive, asked.pk, restock=True)
    sent = theirs(order, minutes=10)
    assert [each.subject.partition(str(order))[2] for each in sent] == [
        " is confirmed",
        " is on its way",
        ": Out for delivery",
        " has been delivered",
        ": Return requested",
        f": {asked} is approved",
        f": {asked} has reached us",
    ]
    assert "https://ups.example/1Z1" in Page(html(sent[1])).links
    assert "Use the same box." in Page(html(sent[5])).text and "$50.00" in sent[6].body


def test_an_order_left_unpaid_is_mailed_and_so_is_a_later_choice_of_transfer(theirs):
    Shop.objects.update_or_create(pk=1, defaults={"bank_details": "IBAN XX00"})
    order, _payment = buy()
    [placed] = theirs(order, minutes=6)
    assert placed.subject.endswith("is awaiting payment")
    by_customer(order, funds.pay, sources.choose(order.customer, "bank_transfer"))
    [how] = theirs(order)
    assert "IBAN XX00" in how.body and "IBAN XX00" in html(how)


@pytest.mark.parametrize("included", [False, True])
def test_a_receipt_adds_up_and_shows_the_order_as_it_was(theirs, included):
    make.shipping("5.00")
    make.tax(10)
    Shop.objects.update(prices_include_tax=included)
    make.automatic("Spring", percent=20)
    order = make.order(make.customer(), {make.variant("11.00", name="Mug"): 2})
    by_customer(order, amendments.change_address, Address(**make.ADDRESS | {"line1": "9 New Way"}))
    receipt, changed = theirs(order)
    for text in (receipt.body, Page(html(receipt)).text):
        assert "1 Main Street" in text and "9 New Way" not in text and "Mug" in text
    assert "9 New Way" in changed.body
    rows = re.search(r"Subtotal: .*?\nTotal: \S+", receipt.body, re.DOTALL)[0].splitlines()
    *parts, total = (int(re.sub(r"[^-\d]", "", row.rpartition(": ")[2])) for row in rows)
    assert sum(parts) == total == order.total and "Spring: -$4.40" in rows


def test_a_huge_order_is_not_clipped_and_costs_no_more_queries(theirs):
    counts = []
    for size in (1, 40):
        variants = [
            make.variant("1.00", name="茶'" * 127, options=[["Size", '"' * 200]])
            for _each in range(size)
        ]
        order = make.order(make.customer(), dict.fromkeys(variants, 2))
        by_staff(order, deliveries.ship, Tracking(), dict.fromkeys(line_ids(order), 1))
        with CaptureQueriesContext(connection) as queries:
            sent = theirs(order)
        counts.append(len(queries))
    assert counts[1] <= counts[0]
    assert max(len(html(each).encode()) for each in sent) < CLIPPED * 0.8
    assert "And 15 more items" in html(sent[0]) and sent[0].body.count("2 × 茶") == 40


def test_any_words_stay_words_in_the_html_and_the_headers():
    pieces = ["<b>", '"', "'", "&amp;", "{{ shop }}", "\r\nBcc: x@y.z", "\n\n", "\u2028", "é", " "]
    pieces += ["https://evil.example/", "part-" + "0" * 32]

    @settings(max_examples=25, derandomize=True, deadline=None)
    @given(st.lists(st.sampled_from(pieces), max_size=6).map("".join))
    def check(words):
        words = f"a{words}z"
        Shop.objects.update_or_create(pk=1, defaults={"name": words[:100], "address": words})
        context = {"name": words, "question": words, "answer": words, "link": absolute_url("/")}
        email = mail.message(["pat@example.com"], words, "", ["question_answered"], context)
        page = Page(html(email))
        assert set(page.links) == {absolute_url("/")} and "b" not in dict(page.elements)
        assert unescape(html(email)).count(words.split()[0]) >= 4
        wire = message_from_bytes(email.message().as_bytes(), policy=policy.default)
        assert wire["Bcc"] is None and len(wire["From"].addresses) == 1

    check()


def test_pictures_and_the_logo_come_in_formats_that_every_program_draws(theirs, client):
    Image.new("RGBA", (900, 100)).save(clear := BytesIO(), "WEBP")
    Shop.current().logo.save("logo.webp", ContentFile(clear.getvalue()))
    mug = make.variant()
    mug.product.pictures.create(file=ContentFile(clear.getvalue(), "mug.webp"))
    [email] = theirs(make.order(make.customer(), {mug: 1}))
    sources = [each["src"] for tag, each in Page(html(email)).elements if tag == "img"]
    assert all(each.startswith(absolute_url("/")) for each in sources)
    images = [Image.open(BytesIO(client.get(each).content)) for each in sources]
    assert [(x.format, x.size) for x in images] == [("PNG", (480, 96)), ("JPEG", (128, 128))]
    assert images[0].getpixel((9, 48)) == (255, 255, 255), "A dark page must not hide a logo."
    assert client.get(f"/emails/pictures/{mug.product.pictures.get().pk}.jpg").status_code == 404


def test_every_email_has_a_preview_which_saves_nothing(client, mailoutbox):
    samples = [each for group in email_samples.groups().values() for each in group]
    shipped = Path(apps.get_app_config("shop").path, "templates/emails").glob("*_*.txt")
    names = {each.stem.rpartition("_")[0] for each in shipped} - {"base"}
    assert names <= {name for each in samples for name in each.templates}
    make.variant(name="Mug")
    client.force_login(owner := make.owner())
    with CaptureQueriesContext(connection) as queries:
        for each in samples:
            each.message(owner.email).message()
        assert "Mug" in client.get("/admin/emails/order_paid/").text
    assert all(each["sql"].startswith("SELECT") for each in queries)
    client.post("/admin/emails/order_paid/", {"to": "other@example.com"})
    assert [each.to for each in mailoutbox] == [[owner.email]]
    assert client.get("/admin/emails/nothing/").status_code == 404
    client.force_login(in_role("Support"))
    assert client.post("/admin/emails/", {"reminders": "on"}).status_code == 403
    assert client.get("/admin/emails/order_paid/").status_code == 403
