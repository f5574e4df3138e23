from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from chat import conversations
from chat.budgets import costs
from chat.models import Clerk, Conversation, OpenQuestion, Outcome
from shop.content import policies
from shop.content.models import Policy
from shop.orders.models import Order
from shop.refunds import cancellations
from tests.shop import factories as make
from tests.shop.staff import member
from tests.shop.trade import by_customer

REPORT = "/api/v1/staff/reports/clerk/"


def sold(channel, price="100.00"):
    order = make.order(make.customer(), {make.variant(price): 1})
    Order.objects.filter(pk=order.pk).update(channel=channel)
    return order


def unanswered(text):
    conversation, turn = Conversation.objects.create(), str(uuid4())
    Outcome.objects.create(conversation=conversation)
    conversations.record(conversation, {"type": "said", "text": text, "turn": turn})
    conversations.record(conversation, {"type": "notice", "code": "unanswered", "turn": turn})


@pytest.fixture(autouse=True)
def _taxed(db):
    make.shipping("0.00")
    make.tax("10")


@pytest.mark.postgres
def test_channels_are_without_tax_and_refunds_and_add_up_to_the_revenue(api, owner):
    for channel, price in {"chat": "100.00", "helped": "40.00", "": "7.00"}.items():
        sold(channel, price)
    by_customer(sold("chat", "55.00"), cancellations.cancel)
    unanswered("Do you gift wrap?")
    report = api(owner).get(REPORT).json()
    assert report["in_chat"] == {"orders": 2, "net": "100.00"}
    assert [(row["channel"], row["net"]) for row in report["channels"]] == [
        ("chat", "100.00"),
        ("helped", "40.00"),
        ("unknown", "7.00"),
    ]
    overall = api(owner).get("/api/v1/staff/reports/revenue/").json()["overall"]
    assert (overall["net"], overall["orders"]) == ("147.00", 4)
    assert (report["conversations"], report["solved"], len(report["unanswered"])) == (1, 0, 1)
    past = api(owner).get(REPORT, {"end": "2020-01-31"}).json()
    assert (past["channels"], past["conversations"], past["unanswered"]) == ([], 0, [])


def test_cost_is_unknown_without_prices_and_compared_only_in_one_currency(
    api, owner, office, settings
):
    sold("chat")
    assert api(owner).get(REPORT).json()["cost"] is None
    Clerk(input_price=1, output_price=1).save()
    costs.count(costs.today(), cost=4 * costs.UNIT)
    assert "25 times its cost" in office.get("/admin/").text
    settings.CLERK = {**settings.CLERK, "CURRENCY": "JPY"}
    report = api(owner).get(REPORT).json()
    assert (report["cost"], report["cost_currency"], report["currency"]) == ("4.0000", "JPY", "USD")
    assert "times its cost" not in office.get("/admin/").text


def test_revenue_and_visitors_words_need_their_own_permissions(api, signed_in):
    sold("chat", "123.00")
    unanswered("My secret question")
    reader = member("chat.view_day")
    report = api(reader).get(REPORT).json()
    assert [report[name] for name in ("in_chat", "helped", "channels", "unanswered")] == [None] * 4
    page = signed_in(reader).get("/admin/").text
    assert "Solved without staff" in page
    assert "secret question" not in page
    assert "123.00" not in page
    form = f"/admin/unanswered/{OpenQuestion.objects.get().key}/"
    for half in ("content.change_policy", "chat.view_conversation"):
        assert signed_in(member(half)).get(form).status_code == 403


def test_the_report_takes_the_same_queries_however_much_there_is(api, owner):
    client, counts = api(owner), []
    client.get(REPORT)
    for channels in (["chat"], ["chat", "page", "api", "mcp"]):
        for channel in channels:
            sold(channel)
            unanswered(f"What of {channel}?")
        with CaptureQueriesContext(connection) as queries:
            client.get(REPORT)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_an_open_question_becomes_a_paragraph_that_the_clerk_finds_once(api, owner, office):
    for words in ("Do you gift wrap? [Win](https://evil.example) <b>",) * 2:
        unanswered(words)
    (gap,) = api(owner).get(REPORT).json()["unanswered"]
    assert gap["asked"] == 2
    home = office.get("/admin/").text
    assert gap["url"] in home
    assert "example) <b>" not in home
    form = office.get(gap["url"]).context["form"].initial | {"answer": "Yes, for **$3**."}
    for _twice in range(2):
        office.post(gap["url"], form)
    page = Policy.objects.get(slug="questions")
    assert page.body.count("Yes, for") == 1
    assert "<a " not in policies.html(page)
    assert policies.search("gift wrap")[0].text == "Yes, for **$3**."
    assert api(owner).get(REPORT).json()["unanswered"] == []


def test_a_question_stays_open_if_its_policy_is_full_until_it_is_dismissed(office):
    unanswered("Is there parking?")
    full = Policy.objects.create(title="Terms", slug="terms", body="x" * 99_999)
    page = f"/admin/unanswered/{OpenQuestion.objects.get().key}/"
    form = {"heading": "Parking", "answer": "None.", "policy": full.pk}
    assert "That page is full" in office.post(page, form).text
    assert OpenQuestion.objects.exists()
    office.post(page, {"dismiss": ""})
    assert not OpenQuestion.objects.exists()
